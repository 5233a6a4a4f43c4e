// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/object.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "symbols/worker/debug_info.h"
#include "symbols/worker/go_table.h"
#include "symbols/worker/symbol_table.h"

static constexpr size_t MAX_BUILD_ID_BYTES = 64;
static constexpr size_t MAX_SEGMENTS = 256;
static constexpr size_t MAX_NEEDED_LIBRARIES = 256;
/* Without a build ID a debug file is recognised by a checksum of all its bytes. */
static constexpr size_t MAX_CHECKSUMMED_BYTES = 2UL << 30;

Elf *elf_from_fd(int fd)
{
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr);

	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	if (elf_kind(elf) != ELF_K_ELF)
		g_clear_pointer(&elf, elf_end);
	return elf;
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return nullptr;
	for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header->sh_name), name))
			return section;
	}
	return nullptr;
}

static char *build_id_string(const uint8_t *bytes, ssize_t size)
{
	if (size < 2 || (size_t)size > MAX_BUILD_ID_BYTES)
		return nullptr;
	GString *text = g_string_new(nullptr);

	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(text, "%02x", bytes[i]);
	return g_string_free(text, false);
}

char *elf_build_id(Elf *elf)
{
	const void *bytes = nullptr;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return build_id_string(bytes, size);
}

static enum iolat_machine machine_of(const GElf_Ehdr *header)
{
	if (header->e_ident[EI_DATA] != ELFDATA2LSB)
		return IOLAT_MACHINES;
	switch (header->e_machine) {
	case EM_X86_64:
		return IOLAT_MACHINE_X86_64;
	case EM_386:
		return IOLAT_MACHINE_I386;
	case EM_AARCH64:
		return IOLAT_MACHINE_ARM64;
	default:
		return IOLAT_MACHINES;
	}
}

struct object *object_new(Elf *elf, const char *path)
{
	struct object object = { .elf = elf };
	GElf_Phdr segment;

	if (!gelf_getehdr(elf, &object.header) ||
	    (object.header.e_type != ET_EXEC && object.header.e_type != ET_DYN) ||
	    !(object.image = (uint8_t *)elf_rawfile(elf, &object.size))) {
		elf_end(elf);
		return nullptr;
	}
	object.path = g_strdup(path);
	object.machine = machine_of(&object.header);
	object.segments = g_array_new(false, false, sizeof(segment));
	for (size_t i = 0; i < MAX_SEGMENTS && gelf_getphdr(elf, (int)i, &segment); i++) {
		if (segment.p_offset > object.size)
			continue;
		segment.p_filesz = MIN(segment.p_filesz, object.size - segment.p_offset);
		g_array_append_val(object.segments, segment);
	}
	return g_memdup2(&object, sizeof(object));
}

static void forget_names(struct object *object)
{
	g_clear_pointer(&object->symbol_table, symbol_table_free);
	g_clear_pointer(&object->debug_info, debug_info_free);
}

void object_free(struct object *object)
{
	if (!object)
		return;
	forget_names(object);
	g_clear_pointer(&object->eh_frame, g_array_unref);
	g_free(object->go_table);
	g_array_unref(object->segments);
	elf_end(object->supplement);
	elf_end(object->debug_elf);
	elf_end(object->elf);
	g_free(object->path);
	g_free(object);
}

static bool has_build_id(Elf *elf, const char *expected)
{
	g_autofree char *build_id = elf_build_id(elf);

	return build_id && !g_strcmp0(build_id, expected);
}

static bool is_debug_file_of(const struct object *object, Elf *elf)
{
	g_autofree char *build_id = elf_build_id(object->elf);
	GElf_Word checksum;
	size_t size;

	if (build_id)
		return has_build_id(elf, build_id);
	const uint8_t *bytes = (uint8_t *)elf_rawfile(elf, &size);

	return bytes && size <= MAX_CHECKSUMMED_BYTES &&
	       dwelf_elf_gnu_debuglink(object->elf, &checksum) &&
	       crc32_z(0, bytes, size) == checksum;
}

static bool attach_if(bool matches, struct object *object, Elf **slot, Elf *elf)
{
	if (!matches) {
		elf_end(elf);
		return false;
	}
	forget_names(object);
	elf_end(*slot);
	*slot = elf;
	return true;
}

bool object_attach_debug_file(struct object *object, Elf *elf)
{
	return attach_if(elf && is_debug_file_of(object, elf), object, &object->debug_elf, elf);
}

bool object_attach_supplement(struct object *object, Elf *elf)
{
	g_autofree char *build_id = nullptr;

	object_supplement_link(object, &build_id);
	return attach_if(elf && has_build_id(elf, build_id), object, &object->supplement, elf);
}

static bool has_dwarf(Elf *elf)
{
	GElf_Shdr header;

	return elf_find_section(elf, ".debug_info", &header) ||
	       elf_find_section(elf, ".zdebug_info", &header);
}

Elf *object_dwarf_file(const struct object *object)
{
	if (object->ignores_dwarf)
		return nullptr;
	if (has_dwarf(object->debug_elf))
		return object->debug_elf;
	return has_dwarf(object->elf) ? object->elf : nullptr;
}

/* libdw reads this link too, but only after it has decompressed every section. */
const char *object_supplement_link(const struct object *object, char **build_id)
{
	GElf_Shdr header;
	Elf_Scn *section =
		elf_find_section(object_dwarf_file(object), ".gnu_debugaltlink", &header);
	Elf_Data *data = elf_getdata(section, nullptr);

	if (!data || !data->d_buf)
		return nullptr;
	const uint8_t *path = data->d_buf, *end = memchr(path, '\0', data->d_size);

	if (!end)
		return nullptr;
	*build_id = build_id_string(end + 1, path + data->d_size - (end + 1));
	return data->d_buf;
}

GPtrArray *object_needed_libraries(const struct object *object)
{
	GPtrArray *names = g_ptr_array_new();
	GElf_Shdr header = {};
	Elf_Data *data = elf_getdata(elf_find_section(object->elf, ".dynamic", &header), nullptr);
	GElf_Dyn entry;

	for (int i = 0; names->len < MAX_NEEDED_LIBRARIES && gelf_getdyn(data, i, &entry); i++) {
		if (entry.d_tag != DT_NEEDED)
			continue;
		char *name = elf_strptr(object->elf, header.sh_link, entry.d_un.d_val);

		if (name)
			g_ptr_array_add(names, name);
	}
	return names;
}

size_t object_word_size(const struct object *object)
{
	return gelf_getclass(object->elf) == ELFCLASS32 ? 4 : 8;
}

const GElf_Phdr *object_segment_of_type(const struct object *object, uint32_t type)
{
	for (size_t i = 0; i < object->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);

		if (segment->p_type == type)
			return segment;
	}
	return nullptr;
}

const GElf_Phdr *object_segment_at(const struct object *object, uint64_t address)
{
	for (size_t i = 0; i < object->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);

		if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return nullptr;
}

bool object_address(const struct object *object, uint64_t offset, uint64_t *address)
{
	for (size_t i = 0; i < object->segments->len; i++) {
		const GElf_Phdr *segment = &g_array_index(object->segments, GElf_Phdr, i);

		if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

const uint8_t *object_bytes(const struct object *object, uint64_t address, size_t *size)
{
	const GElf_Phdr *segment = object_segment_at(object, address);

	*size = 0;
	if (!segment)
		return nullptr;
	*size = segment->p_filesz - (address - segment->p_vaddr);
	return object->image + segment->p_offset + (address - segment->p_vaddr);
}

uint64_t object_number(const struct object *object, uint64_t address, size_t size)
{
	size_t available;
	const uint8_t *bytes = object_bytes(object, address, &available);
	uint64_t number = 0;

	if (bytes && size <= available)
		memcpy(&number, bytes, size);
	return GUINT64_FROM_LE(number);
}

bool object_has_bytes(const struct object *object, uint64_t address, const void *bytes, size_t size)
{
	size_t available;
	const uint8_t *found = object_bytes(object, address, &available);

	return found && size <= available && !memcmp(found, bytes, size);
}
