// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

static constexpr uint8_t USUAL_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4;

/* Without section headers, only its own terminator tells where it ends. */
static struct range find_eh_frame(const struct object *object)
{
	const GElf_Phdr *index = object_segment_of_type(object, PT_GNU_EH_FRAME);
	GElf_Shdr header;

	if (elf_find_section(object->elf, ".eh_frame", &header))
		return (struct range){ header.sh_addr, header.sh_addr + header.sh_size };
	if (!index || object_number(object, index->p_vaddr + 1, 1) != USUAL_ENCODING)
		return (struct range){};
	uint64_t pointer = index->p_vaddr + 4;

	return (struct range){ pointer + (int32_t)object_number(object, pointer, 4), UINT64_MAX };
}

struct range eh_frame_section(const struct object *object)
{
	constexpr size_t max_bytes = 512 << 20;
	struct range section = find_eh_frame(object);
	size_t available;

	object_bytes(object, section.start, &available);
	section.end = section.start + MIN(section.end - section.start, MIN(available, max_bytes));
	return section;
}

/* Toolchains put the encoding of addresses, 'R', last among a CIE's augmentation data. */
static uint8_t address_encoding(const Dwarf_CIE *cie)
{
	if (!strchr(cie->augmentation, 'R') || !cie->augmentation_data_size)
		return DW_EH_PE_absptr;
	return cie->augmentation_data[cie->augmentation_data_size - 1];
}

static size_t address_size(const struct object *object, uint8_t encoding)
{
	uint8_t format = encoding & 0x0f;

	if (format == DW_EH_PE_absptr)
		return object_word_size(object);
	return format == DW_EH_PE_sdata4 || format == DW_EH_PE_udata4 ? 4 : 8;
}

/* libdw splits the section into entries, but leaves an FDE's fields, at @address, encoded. */
static struct fde decode_fde(const struct object *object, const Dwarf_CIE *cie,
			     const Dwarf_FDE *entry, uint64_t address)
{
	uint8_t encoding = address_encoding(cie);
	size_t size = address_size(object, encoding), skipped = 2 * size;
	uint64_t start = 0, length = 0;

	if (entry->end < entry->start || (size_t)(entry->end - entry->start) < skipped)
		return (struct fde){};
	size_t total = entry->end - entry->start;

	memcpy(&start, entry->start, size);
	memcpy(&length, entry->start + size, size);
	if ((encoding & 0x0f) == DW_EH_PE_sdata4)
		start = (int32_t)start;
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		start += address;
	/* The augmentation data is at most a pointer, so its length takes one byte. */
	if (cie->augmentation[0] == 'z' && skipped < total)
		skipped = MIN(total, skipped + 1 + entry->start[skipped]);
	return (struct fde){
		.range = { start, start + length },
		.cie = entry->CIE_pointer,
		.code_alignment = cie->code_alignment_factor,
		.return_column = cie->return_address_register,
		.instructions = entry->start + skipped,
		.instructions_size = total - skipped,
	};
}

static void read_functions(const struct object *object, GArray *functions)
{
	const unsigned char *ident = object->header.e_ident;
	struct range section = eh_frame_section(object);
	Elf_Data data = {};
	const uint8_t *bytes = object_bytes(object, section.start, &data.d_size);
	Dwarf_Off next, cie_offset = UINT64_MAX;
	Dwarf_CFI_Entry entry, cie;
	bool has_cie = false;

	if (!bytes || !section.start)
		return;
	data.d_buf = (void *)bytes;
	data.d_size = section.end - section.start;
	for (Dwarf_Off at = 0; !dwarf_next_cfi(ident, &data, true, at, &next, &entry); at = next) {
		if (dwarf_cfi_cie_p(&entry))
			continue;
		Dwarf_Off unused;

		if (entry.fde.CIE_pointer >= data.d_size)
			continue;
		if (entry.fde.CIE_pointer != cie_offset) {
			cie_offset = entry.fde.CIE_pointer;
			has_cie = !dwarf_next_cfi(ident, &data, true, cie_offset, &unused, &cie) &&
				  dwarf_cfi_cie_p(&cie);
		}
		if (!has_cie)
			continue;
		struct fde fde = decode_fde(object, &cie.cie, &entry.fde,
					    section.start + (entry.fde.start - bytes));
		size_t available;

		fde.address = section.start + at;
		if (fde.range.start < fde.range.end &&
		    object_bytes(object, fde.range.start, &available) &&
		    fde.range.end - fde.range.start <= available)
			g_array_append_val(functions, fde);
	}
	ranges_sort(functions);
}

const GArray *eh_frame_functions(struct object *object)
{
	if (!object->eh_frame) {
		object->eh_frame = g_array_new(false, false, sizeof(struct fde));
		read_functions(object, object->eh_frame);
	}
	return object->eh_frame;
}
