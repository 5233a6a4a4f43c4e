// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/cfi_reader.h"

#include <dwarf.h>
#include <string.h>

#include "symbols/worker/eh_frame.h"

/* libdw searches a tree of all the FDEs that it has met. Starting afresh keeps that small. */
static constexpr unsigned int USES_PER_START = 32;

/* An ELF file in memory: these, a struct index_entry for each function, and .eh_frame. */
struct headers {
	Elf64_Ehdr file;
	Elf64_Phdr segment;
	struct [[gnu::packed]] {
		uint8_t version;
		uint8_t encodings[3];
		uint64_t eh_frame;
		uint32_t entry_count;
	} index;
};

struct index_entry {
	uint64_t function;
	uint64_t fde;
};

static struct headers make_headers(const struct object *object, uint64_t eh_frame, uint32_t count)
{
	struct headers headers = {
		.file = { .e_type = ET_DYN,
			  .e_machine = object->header.e_machine,
			  .e_phoff = offsetof(struct headers, segment),
			  .e_phentsize = sizeof(Elf64_Phdr),
			  .e_phnum = 1 },
		.segment = { .p_type = PT_GNU_EH_FRAME,
			     .p_offset = offsetof(struct headers, index) },
		.index = { 1,
			   { DW_EH_PE_udata8, DW_EH_PE_udata4, DW_EH_PE_udata8 },
			   eh_frame,
			   count },
	};

	memcpy(headers.file.e_ident, object->header.e_ident, EI_NIDENT);
	headers.file.e_ident[EI_CLASS] = ELFCLASS64;
	headers.segment.p_filesz = sizeof(headers.index) + count * sizeof(struct index_entry);
	headers.segment.p_vaddr = eh_frame - headers.segment.p_filesz;
	return headers;
}

static GByteArray *make_image(struct object *object)
{
	const GArray *fdes = eh_frame_functions(object);
	struct range section = eh_frame_section(object);
	struct headers headers = make_headers(object, section.start, fdes->len);
	GByteArray *image = g_byte_array_new();
	size_t available;

	g_byte_array_append(image, (uint8_t *)&headers, sizeof(headers));
	for (size_t i = 0; i < fdes->len; i++) {
		const struct fde *fde = &g_array_index(fdes, struct fde, i);
		struct index_entry entry = { fde->range.start, fde->address };

		g_byte_array_append(image, (uint8_t *)&entry, sizeof(entry));
	}
	if (fdes->len)
		g_byte_array_append(image, object_bytes(object, section.start, &available),
				    section.end - section.start);
	return image;
}

struct cfi_reader cfi_reader_new(struct object *object)
{
	GByteArray *image = make_image(object);

	return (struct cfi_reader){ image, elf_memory((char *)image->data, image->len) };
}

void cfi_reader_clear(struct cfi_reader *reader)
{
	dwarf_cfi_end(reader->cfi);
	elf_end(reader->elf);
	g_byte_array_unref(reader->image);
}

Dwarf_CFI *cfi_reader_use(struct cfi_reader *reader)
{
	if (reader->uses++ % USES_PER_START == 0) {
		dwarf_cfi_end(reader->cfi);
		reader->cfi = dwarf_getcfi_elf(reader->elf);
	}
	return reader->cfi;
}
