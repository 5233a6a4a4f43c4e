/* SPDX-License-Identifier: GPL-2.0-only */
/* One ELF binary in the worker, with its debug files. Its bytes are not trusted. */
#pragma once

#include <gelf.h>
#include <glib.h>

#include "iolat_unwind_table.h"
#include "symbols/worker/ranges.h"

struct object {
	char *path;
	Elf *elf;
	Elf *debug_elf;	 /* the separate debug file, or null */
	Elf *supplement; /* the DWARF that dwz moved out of several debug files, or null */
	GElf_Ehdr header;
	enum iolat_machine machine; /* IOLAT_MACHINES if there is no walker for it */
	bool ignores_dwarf;
	const uint8_t *image;
	size_t size;
	GArray *segments; /* of GElf_Phdr */

	/* Each is read on first use, by the file of its name. */
	GArray *eh_frame;
	struct symbol_table *symbol_table;
	struct debug_info *debug_info;
	struct go_table *go_table;
	bool go_table_sought;
};

/* Maps the file and closes @fd. Returns null if it is not ELF. */
Elf *elf_from_fd(int fd);
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);
/* Lower-case hex, or null. */
char *elf_build_id(Elf *elf);

/* Takes over @elf, which may be null. Returns null if it is no executable or library. */
struct object *object_new(Elf *elf, const char *path);
void object_free(struct object *object);

/* Both take over @elf, and keep it only if it is the file that @object asks for. */
bool object_attach_debug_file(struct object *object, Elf *elf);
bool object_attach_supplement(struct object *object, Elf *elf);

/* The file that holds the DWARF, or null. */
Elf *object_dwarf_file(const struct object *object);
/* The supplement's path, or null; its build ID goes to @build_id. */
const char *object_supplement_link(const struct object *object, char **build_id);
/* The names of the libraries that it was linked against, which last as long as @object. */
GPtrArray *object_needed_libraries(const struct object *object);

size_t object_word_size(const struct object *object);
const GElf_Phdr *object_segment_of_type(const struct object *object, uint32_t type);
/* The loaded segment whose bytes in the file hold @address, or null. */
const GElf_Phdr *object_segment_at(const struct object *object, uint64_t address);
[[nodiscard]] bool object_address(const struct object *object, uint64_t offset, uint64_t *address);
/* The file's bytes at @address, and in @size how many follow. */
const uint8_t *object_bytes(const struct object *object, uint64_t address, size_t *size);
/* Reads a little-endian number of @size bytes, at most 8. Gives 0 outside the file. */
uint64_t object_number(const struct object *object, uint64_t address, size_t size);
bool object_has_bytes(const struct object *object, uint64_t address, const void *bytes,
		      size_t size);
