// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/eh_frame.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

static constexpr uint8_t USUAL_ENCODING = DW_EH_PE_pcrel | DW_EH_PE_sdata4;

/* The section's address and size. Without section headers it ends at its own terminator. */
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

/* Toolchains put the encoding of addresses, 'R', last among a CIE's augmentation data. */
static uint8_t address_encoding(const Dwarf_CIE *cie)
{
	if (!strchr(cie->augmentation, 'R') || !cie->augmentation_data_size)
		return DW_EH_PE_absptr;
	return cie->augmentation_data[cie->augmentation_data_size - 1];
}

/* libdw splits the section into entries, but leaves an FDE's first two fields encoded. */
static struct range decode_range(const struct object *object, uint64_t field, uint8_t encoding)
{
	uint8_t format = encoding & 0x0f;
	bool is_short = format == DW_EH_PE_sdata4 || format == DW_EH_PE_udata4 ||
			(format == DW_EH_PE_absptr && gelf_getclass(object->elf) == ELFCLASS32);
	size_t size = is_short ? 4 : 8;
	uint64_t start = object_number(object, field, size);

	if (format == DW_EH_PE_sdata4)
		start = (int32_t)start;
	if ((encoding & 0x70) == DW_EH_PE_pcrel)
		start += field;
	return (struct range){ start, start + object_number(object, field + size, size) };
}

static void read_functions(const struct object *object, GArray *functions)
{
	const unsigned char *ident = object->header.e_ident;
	struct range section = find_eh_frame(object);
	Elf_Data data = {};
	const uint8_t *bytes = object_bytes(object, section.start, &data.d_size);
	Dwarf_Off next, known_cie = (Dwarf_Off)-1;
	Dwarf_CFI_Entry entry, cie;
	uint8_t encoding = DW_EH_PE_absptr;

	if (!bytes || !section.start)
		return;
	data.d_buf = (void *)bytes;
	data.d_size = MIN(data.d_size, section.end - section.start);
	for (Dwarf_Off at = 0; !dwarf_next_cfi(ident, &data, true, at, &next, &entry); at = next) {
		if (dwarf_cfi_cie_p(&entry))
			continue;
		if (entry.fde.CIE_pointer != known_cie) {
			Dwarf_Off unused;

			if (entry.fde.CIE_pointer >= data.d_size ||
			    dwarf_next_cfi(ident, &data, true, entry.fde.CIE_pointer, &unused,
					   &cie) ||
			    !dwarf_cfi_cie_p(&cie))
				continue;
			known_cie = entry.fde.CIE_pointer;
			encoding = address_encoding(&cie.cie);
		}
		struct range range =
			decode_range(object, section.start + (entry.fde.start - bytes), encoding);

		if (range.start < range.end && object_segment_at(object, range.start))
			g_array_append_val(functions, range);
	}
	ranges_sort(functions);
}

const GArray *eh_frame_functions(struct object *object)
{
	if (!object->eh_frame) {
		object->eh_frame = g_array_new(false, false, sizeof(struct range));
		read_functions(object, object->eh_frame);
	}
	return object->eh_frame;
}
