// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/symbol_table.h"

#include <string.h>

#include "symbols/worker/eh_frame.h"

/* Bounds the work for one address, which real aliases and nested symbols stay far below. */
static constexpr size_t MAX_NEIGHBOURS = 256;

struct symbol_table {
	GArray *symbols;
	GHashTable *by_name;
	bool holds_c_library;
};

struct symbol_reader {
	Elf *elf;
	Elf_Data *data;
	GElf_Shdr header;
	int next;
};

static bool open_symbols(struct symbol_reader *reader, Elf *elf, const char *section)
{
	*reader = (struct symbol_reader){ .elf = elf };
	reader->data = elf_getdata(elf_find_section(elf, section, &reader->header), nullptr);
	return reader->data;
}

static bool next_symbol(struct symbol_reader *reader, GElf_Sym *symbol, const char **name)
{
	if (!gelf_getsym(reader->data, reader->next++, symbol))
		return false;
	*name = elf_strptr(reader->elf, reader->header.sh_link, symbol->st_name) ?: "";
	return true;
}

static bool is_function(const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	return symbol->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC ||
						 (type == STT_NOTYPE && symbol->st_size));
}

/* Assembly may leave a function's size out, and yet describe its frame. */
static uint64_t function_end(struct object *object, const GElf_Sym *symbol)
{
	if (symbol->st_size)
		return symbol->st_value + symbol->st_size;
	const struct range *function = ranges_find(eh_frame_functions(object), symbol->st_value);

	/* The FDE of a signal trampoline starts a byte early. */
	return function && symbol->st_value - function->start <= 1 ? function->end :
								     symbol->st_value;
}

static GArray *read_symbols(struct object *object)
{
	GArray *symbols = g_array_new(false, false, sizeof(struct symbol));
	struct symbol_reader reader;
	const char *name, *file = nullptr;
	GElf_Sym entry;

	if (!open_symbols(&reader, object->debug_elf, ".symtab") &&
	    !open_symbols(&reader, object->elf, ".symtab") &&
	    !open_symbols(&reader, object->elf, ".dynsym"))
		return symbols;
	while (next_symbol(&reader, &entry, &name)) {
		if (GELF_ST_TYPE(entry.st_info) == STT_FILE)
			file = name;
		if (!is_function(&entry) || !*name)
			continue;
		object->symbol_table->holds_c_library |= !strcmp(name, "__libc_start_main");
		bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
		struct symbol symbol = {
			.range = { entry.st_value, function_end(object, &entry) },
			.name = name,
			/* The linker lists the globals that it hid under an empty file name. */
			.file = is_local && file && *file ? file : nullptr,
			.is_local = is_local,
		};

		g_array_append_val(symbols, symbol);
	}
	ranges_sort(symbols);
	return symbols;
}

const GArray *object_symbols(struct object *object)
{
	if (!object->symbol_table) {
		object->symbol_table = g_new0(struct symbol_table, 1);
		object->symbol_table->symbols = read_symbols(object);
	}
	return object->symbol_table->symbols;
}

bool object_holds_c_library(struct object *object)
{
	object_symbols(object);
	return object->symbol_table->holds_c_library;
}

void symbol_table_free(struct symbol_table *table)
{
	g_array_unref(table->symbols);
	g_clear_pointer(&table->by_name, g_hash_table_unref);
	g_free(table);
}

/* Lower is better: write before __write, open before open64, free before cfree. */
static size_t obscurity(const struct symbol *symbol)
{
	return (strspn(symbol->name, "_") << 17) + ((size_t)symbol->is_local << 16) +
	       MIN(strcspn(symbol->name, "@"), 0xffff);
}

const struct symbol *symbol_at(struct object *object, uint64_t address)
{
	const GArray *symbols = object_symbols(object);
	size_t rank = ranges_rank(symbols, address);
	const struct symbol *best = nullptr;

	for (size_t back = 1; back <= MIN(rank, MAX_NEIGHBOURS); back++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, rank - back);

		if (best && symbol->range.start != best->range.start)
			break;
		if (address < symbol->range.end && (!best || obscurity(symbol) <= obscurity(best)))
			best = symbol;
	}
	return best;
}

const struct symbol *symbol_aliases(struct object *object, const struct symbol *symbol,
				    size_t *count)
{
	const GArray *symbols = object_symbols(object);
	size_t end = ranges_rank(symbols, symbol->range.start), first = end;

	while (first && end - first < MAX_NEIGHBOURS &&
	       g_array_index(symbols, struct symbol, first - 1).range.start == symbol->range.start)
		first--;
	*count = end - first;
	return &g_array_index(symbols, struct symbol, first);
}

bool symbol_answers_to(struct object *object, const struct symbol *symbol, const char *name)
{
	size_t count, length = strlen(name);
	const struct symbol *aliases = symbol_aliases(object, symbol, &count);

	for (size_t i = 0; i < count; i++) {
		if (strcspn(aliases[i].name, "@") == length &&
		    !memcmp(aliases[i].name, name, length))
			return true;
	}
	return false;
}

const struct symbol *symbol_by_name(struct object *object, const char *name)
{
	const GArray *symbols = object_symbols(object);
	struct symbol_table *table = object->symbol_table;

	if (!table->by_name) {
		table->by_name = g_hash_table_new(g_str_hash, g_str_equal);
		for (size_t i = 0; i < symbols->len; i++) {
			struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
			const struct symbol *rival =
				g_hash_table_lookup(table->by_name, symbol->name);

			/* Hidden and link-time-optimised functions are local too. */
			if (!rival || !symbol->file)
				g_hash_table_insert(table->by_name, (char *)symbol->name, symbol);
		}
	}
	return g_hash_table_lookup(table->by_name, name);
}

bool object_exports_prefix(const struct object *object, const char *prefix)
{
	struct symbol_reader reader;
	const char *name;
	GElf_Sym entry;

	open_symbols(&reader, object->elf, ".dynsym");
	while (next_symbol(&reader, &entry, &name)) {
		if (entry.st_shndx != SHN_UNDEF && g_str_has_prefix(name, prefix))
			return true;
	}
	return false;
}
