// SPDX-License-Identifier: GPL-2.0-only
/* --format html: the page that page/ builds, with one query's data inside it. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "query/verdict.h"
#include "render/html_facts.h"
#include "render/render.h"

static const unsigned char page[] = {
#embed "page.html" suffix(, 0)
};
static constexpr char DATA_MARK[] = "@RECORDING@";

static json_t *words_json(const char *const *words, size_t count)
{
	json_t *list = json_array();

	for (size_t i = 0; i < count; i++)
		json_array_append_new(list, json_string(words[i]));
	return list;
}

static json_t *recordings_json(struct query *query)
{
	struct recording_list recordings = query_recordings(query);
	json_t *list = json_array();

	for_each_item(recording, recordings) {
		g_autofree char *system = g_strdup_printf("Linux %s, %s, %u CPU%s",
							  recording->kernel, recording->machine,
							  recording->cpus, plural(recording->cpus));

		json_array_append_new(
			list,
			json_pack(
				"{so so so sI sb}", "target", shown_string(recording->watch.target),
				"host", shown_string(recording->host), "system",
				shown_string(system), "started",
				(json_int_t)(recording->watch.started_unix_ns / (int64_t)NS_PER_MS),
				"cutShort", recording->cut_short));
	}
	return list;
}

static json_t *filters_json(const struct view *view)
{
	json_t *list = json_array();

	for (const struct filter *filter = view->where; filter < view->where + view->where_count;
	     filter++) {
		g_autofree char *text =
			g_strconcat(dimension_names[filter->dimension],
				    filter->negated ? "!=" : "=", filter->glob, nullptr);

		json_array_append_new(list, shown_string(text));
	}
	return list;
}

static json_t *header_json(struct query *query)
{
	const struct view *view = query_view(query);
	const struct verdict *verdict = query_verdict(query);
	struct hint_list hints = query_hints(query);
	struct loss_list losses = query_lost(query);
	struct interval range = query_range(query);
	json_t *hint_texts = json_array(), *lost = json_array();

	for_each_item(hint, hints)
		json_array_append_new(hint_texts, shown_string(hint->text));
	for_each_item(loss, losses)
		json_array_append_new(lost, json_pack("[o I]", shown_string(loss->kind),
						      (json_int_t)loss->count));
	return json_pack(
		"{so sI sI so s{ss so} so so s{sI sI} so so}", "recordings", recordings_json(query),
		"start", (json_int_t)range.start_ns, "end", (json_int_t)range.end_ns, "filters",
		filters_json(view), "verdict", "title", verdict_titles[verdict->kind], "figures",
		shown_string(verdict->figures), "hints", hint_texts, "lost", lost, "bands", "fast",
		(json_int_t)view->fast_ns, "slow", (json_int_t)view->slow_ns, "classes",
		words_json(class_names, CLASS_COUNT), "waits", words_json(wait_words, IOLAT_WAITS));
}

/* Compresses, then encodes as base64, in which no name can be taken for markup. */
struct packer {
	FILE *out;
	z_stream gzip;
	int base64_state, base64_saved;
};

static void pack(struct packer *packer, const void *data, size_t size, int flush)
{
	unsigned char packed[1 << 14];
	char text[2 * sizeof(packed)];

	packer->gzip.next_in = data;
	packer->gzip.avail_in = size;
	do {
		packer->gzip.next_out = packed;
		packer->gzip.avail_out = sizeof(packed);
		deflate(&packer->gzip, flush);
		fwrite(text, 1,
		       g_base64_encode_step(packed, sizeof(packed) - packer->gzip.avail_out, false,
					    text, &packer->base64_state, &packer->base64_saved),
		       packer->out);
	} while (!packer->gzip.avail_out);
	if (flush == Z_FINISH)
		fwrite(text, 1,
		       g_base64_encode_close(false, text, &packer->base64_state,
					     &packer->base64_saved),
		       packer->out);
}

static bool write_data(FILE *out, const json_t *header, const struct book *book, GError **error)
{
	constexpr int GZIP_WINDOW = MAX_WBITS + 16;
	struct packer packer = { .out = out };
	g_autofree char *text = json_dumps(header, JSON_COMPACT);

	if (!text || deflateInit2(&packer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
				  MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return fail(error,
			    "there is no memory for the page; narrow it with --where or --from");
	pack(&packer, text, strlen(text) + 1, Z_NO_FLUSH);
	for (size_t i = 0; i < book->sheets->len; i++) {
		const struct sheet *sheet = book->sheets->pdata[i];

		for (size_t column = 0; sheet->column_names[column]; column++)
			pack(&packer, sheet->columns[column]->str, sheet->columns[column]->len,
			     Z_NO_FLUSH);
	}
	pack(&packer, nullptr, 0, Z_FINISH);
	deflateEnd(&packer.gzip);
	return true;
}

bool render_html(FILE *out, struct query *query, GError **error)
{
	const char *start = (const char *)page, *mark = g_strrstr(start, DATA_MARK);
	json_auto_t *header = header_json(query);
	[[gnu::cleanup(book_clear)]] struct book book;

	book_init(&book);
	json_object_set_new(header, "sources", html_add_facts(&book, query));
	json_object_set_new(header, "sheets", book_contents(&book));
	json_object_set(header, "strings", book.strings);

	fwrite(start, 1, mark - start, out);
	if (!write_data(out, header, &book, error))
		return false;
	fputs(mark + strlen(DATA_MARK), out);
	return true;
}
