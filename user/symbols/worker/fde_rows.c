// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/fde_rows.h"

#define XXH_INLINE_ALL
#include <sched.h>
#include <string.h>
#include <xxhash.h>

#include "symbols/worker/cfi_reader.h"
#include "symbols/worker/cfi_row.h"
#include "symbols/worker/eh_frame.h"

static constexpr size_t MAX_SLICES = 4;
static constexpr size_t MIN_SLICE_FDES = 4096;

/* One thread's share. */
struct slice {
	const struct fde *fdes;
	size_t count;
	enum iolat_machine machine;
	struct cfi_reader reader;
	GThread *thread; /* null if the slice is translated as it is read */

	GArray *rows;
	/* Most FDEs repeat an earlier one. This finds its struct range of rows. */
	GHashTable *known;
	struct range *rows_of_fde;
};

struct fde_rows {
	GBytes *image;
	struct slice slices[MAX_SLICES];
	size_t slice_count;
	struct slice *current;
	size_t next;
};

static guint hash_fde(const void *key)
{
	const struct fde *fde = key;

	return XXH3_64bits(fde->instructions, fde->instructions_size) + fde->cie;
}

static gboolean fdes_alike(const void *first, const void *second)
{
	const struct fde *a = first, *b = second;

	return a->cie == b->cie && a->instructions_size == b->instructions_size &&
	       !memcmp(a->instructions, b->instructions, a->instructions_size);
}

static void translate_fde(struct slice *slice, size_t index)
{
	const struct fde *fde = &slice->fdes[index];
	const struct range *twin = g_hash_table_lookup(slice->known, fde);
	struct range *own = &slice->rows_of_fde[index];

	if (twin && g_array_index(slice->rows, struct fde_row, twin->end - 1).end >=
			    fde->range.end - fde->range.start) {
		*own = *twin;
		return;
	}
	Dwarf_CFI *cfi = cfi_reader_use(&slice->reader);

	own->start = slice->rows->len;
	for (struct range range = fde->range; range.start < fde->range.end;) {
		struct fde_row row = { .rule = translate_cfi_row(cfi, slice->machine, &range) };

		row.end = range.end - fde->range.start;
		g_array_append_val(slice->rows, row);
		range = (struct range){ range.end, fde->range.end };
	}
	own->end = slice->rows->len;
	g_hash_table_insert(slice->known, (void *)fde, own);
}

static void *translate_slice(void *data)
{
	struct slice *slice = data;

	for (size_t i = 0; i < slice->count; i++)
		translate_fde(slice, i);
	return nullptr;
}

static size_t count_slices(size_t fde_count)
{
	cpu_set_t cpus;

	if (sched_getaffinity(0, sizeof(cpus), &cpus))
		return 1;
	return CLAMP(MIN((size_t)CPU_COUNT(&cpus), fde_count / MIN_SLICE_FDES), 1, MAX_SLICES);
}

struct fde_rows *fde_rows_new(struct object *object)
{
	const GArray *fdes = eh_frame_functions(object);
	struct fde_rows *rows = g_new0(struct fde_rows, 1);

	rows->image = cfi_image_new(object);
	rows->slice_count = count_slices(fdes->len);
	rows->current = rows->slices;
	for (size_t i = 0; i < rows->slice_count; i++) {
		size_t first = fdes->len * i / rows->slice_count;
		size_t count = fdes->len * (i + 1) / rows->slice_count - first;
		struct slice *slice = &rows->slices[i];

		*slice = (struct slice){
			.fdes = count ? &g_array_index(fdes, struct fde, first) : nullptr,
			.count = count,
			.machine = object->machine,
			.reader = cfi_reader_new(rows->image),
			.rows = g_array_new(false, false, sizeof(struct fde_row)),
			.known = g_hash_table_new(hash_fde, fdes_alike),
			.rows_of_fde = g_new0(struct range, count),
		};
		if (i)
			slice->thread = g_thread_try_new(nullptr, translate_slice, slice, nullptr);
	}
	return rows;
}

struct fde_row *fde_rows_next(struct fde_rows *rows)
{
	if (rows->next == rows->current->count) {
		rows->current++;
		rows->next = 0;
		g_clear_pointer(&rows->current->thread, g_thread_join);
	}
	struct slice *slice = rows->current;

	if (!slice->rows_of_fde[rows->next].end)
		translate_fde(slice, rows->next);
	return &g_array_index(slice->rows, struct fde_row, slice->rows_of_fde[rows->next++].start);
}

void fde_rows_free(struct fde_rows *rows)
{
	for (struct slice *slice = rows->slices; slice < rows->slices + rows->slice_count;
	     slice++) {
		g_clear_pointer(&slice->thread, g_thread_join);
		cfi_reader_clear(&slice->reader);
		g_array_unref(slice->rows);
		g_hash_table_unref(slice->known);
		g_free(slice->rows_of_fde);
	}
	g_bytes_unref(rows->image);
	g_free(rows);
}
