// SPDX-License-Identifier: GPL-2.0-only
#include "symbols/worker/go_table.h"

#include <string.h>

#include "symbols/worker/found_frame.h"

static constexpr uint32_t MAGIC_1_18 = 0xfffffff0;
static constexpr uint32_t MAGIC_1_20 = 0xfffffff1;

/* The words of runtime.pcHeader, after its first 8 bytes. */
enum header_word {
	HEADER_FUNCTION_COUNT,
	HEADER_FILE_COUNT,
	HEADER_TEXT,
	HEADER_NAMES,
	HEADER_UNIT_FILES,
	HEADER_FILES,
	HEADER_VALUE_TABLES,
	HEADER_FUNCTIONS,
};

/* The words of runtime.moduledata. */
enum module_word {
	MODULE_HEADER = 0,
	MODULE_NAMES = 1,
	MODULE_TEXT = 22,
	MODULE_FUNCTION_DATA_1_18 = 38,
	MODULE_FUNCTION_DATA_1_20 = 40,
	MODULE_FUNCTION_DATA_1_27 = 43,
};

/* The 32-bit fields of runtime._func. */
enum function_field {
	FUNCTION_NAME = 1,
	FUNCTION_FRAME_SIZES = 4,
	FUNCTION_FILES,
	FUNCTION_LINES,
	FUNCTION_TABLE_COUNT,
	FUNCTION_FIRST_FILE,
	FUNCTION_FLAGS_1_18,
	FUNCTION_FLAGS_1_20,
};

static constexpr uint32_t TABLE_INLINE_INDEXES = 2;
static constexpr uint32_t DATA_INLINE_TREE = 3;

static uint64_t word_at(const struct object *object, uint64_t address, size_t index)
{
	return object_number(object, address + index * object_word_size(object),
			     object_word_size(object));
}

static uint32_t field_at(const struct go_table *table, uint64_t address, uint64_t index)
{
	return object_number(table->object, address + 4 * index, 4);
}

static const char *string_at(const struct go_table *table, uint64_t address)
{
	size_t size;
	const uint8_t *bytes = object_bytes(table->object, address, &size);

	return bytes && memchr(bytes, '\0', size) ? (const char *)bytes : "";
}

static bool is_header(const struct object *object, uint64_t address)
{
	uint64_t start = object_number(object, address, 6);

	return (start == MAGIC_1_18 || start == MAGIC_1_20) &&
	       object_number(object, address + 7, 1) == object_word_size(object);
}

/* An external linker may merge the table into other data, but the module always points at it. */
static uint64_t find_module(const struct object *object)
{
	static const char *const sections[] = { ".go.module", ".noptrdata" };
	GElf_Shdr section;
	size_t size;

	for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
		if (!elf_find_section(object->elf, sections[i], &section) ||
		    !object_bytes(object, section.sh_addr, &size))
			continue;
		for (size_t at = 0; at < MIN(size, section.sh_size);
		     at += object_word_size(object)) {
			uint64_t module = section.sh_addr + at;
			uint64_t header = word_at(object, module, MODULE_HEADER);

			if (header && is_header(object, header) &&
			    word_at(object, module, MODULE_NAMES) ==
				    header + word_at(object, header + 8, HEADER_NAMES))
				return module;
		}
	}
	return 0;
}

static uint64_t find_function_data(const struct go_table *table, uint64_t module)
{
	/* Go 1.27 put a size where the end of the types was, and kept the magic number. */
	constexpr size_t types = 37;
	const struct object *object = table->object;

	if (!table->is_go_1_20)
		return word_at(object, module, MODULE_FUNCTION_DATA_1_18);
	if (word_at(object, module, types + 1) >= word_at(object, module, types))
		return word_at(object, module, MODULE_FUNCTION_DATA_1_20);
	return word_at(object, module, MODULE_FUNCTION_DATA_1_27);
}

static struct go_table *read_table(const struct object *object)
{
	uint64_t module = find_module(object);

	if (!module)
		return nullptr;
	uint64_t header = word_at(object, module, MODULE_HEADER), words = header + 8;
	struct go_table table = {
		.object = object,
		.is_go_1_20 = object_number(object, header, 4) == MAGIC_1_20,
		.instruction_size = object_number(object, header + 6, 1),
		.text = word_at(object, module, MODULE_TEXT),
		.names = header + word_at(object, words, HEADER_NAMES),
		.unit_files = header + word_at(object, words, HEADER_UNIT_FILES),
		.files = header + word_at(object, words, HEADER_FILES),
		.value_tables = header + word_at(object, words, HEADER_VALUE_TABLES),
		.functions = header + word_at(object, words, HEADER_FUNCTIONS),
	};
	size_t size;

	object_bytes(object, table.functions, &size);
	table.function_count = MIN(word_at(object, words, HEADER_FUNCTION_COUNT), size / 8);
	table.function_data = find_function_data(&table, module);
	return g_memdup2(&table, sizeof(table));
}

const struct go_table *object_go_table(struct object *object)
{
	if (!object->go_table_sought)
		object->go_table = read_table(object);
	object->go_table_sought = true;
	return object->go_table;
}

static uint64_t function_start(const struct go_table *table, uint64_t index)
{
	return table->text + field_at(table, table->functions, 2 * index);
}

struct go_function go_function_by_index(const struct go_table *table, uint32_t index)
{
	uint64_t record = table->functions + field_at(table, table->functions, 2UL * index + 1);
	uint64_t flags_field = table->is_go_1_20 ? FUNCTION_FLAGS_1_20 : FUNCTION_FLAGS_1_18;
	/* Its bytes: an ID, the flags, padding and the number of data offsets. */
	uint32_t flags = field_at(table, record, flags_field);
	uint32_t table_count = field_at(table, record, FUNCTION_TABLE_COUNT);
	uint64_t tables = flags_field + 1, data = tables + table_count;
	struct go_function function = {
		.range = { function_start(table, index), function_start(table, index + 1UL) },
		.name = string_at(table, table->names + field_at(table, record, FUNCTION_NAME)),
		.flags = flags >> 8,
		.first_file = field_at(table, record, FUNCTION_FIRST_FILE),
		.frame_sizes = field_at(table, record, FUNCTION_FRAME_SIZES),
		.files = field_at(table, record, FUNCTION_FILES),
		.lines = field_at(table, record, FUNCTION_LINES),
	};
	uint32_t tree = field_at(table, record, data + DATA_INLINE_TREE);

	if (table_count > TABLE_INLINE_INDEXES && flags >> 24 > DATA_INLINE_TREE &&
	    tree != UINT32_MAX && table->function_data) {
		function.inline_indexes = field_at(table, record, tables + TABLE_INLINE_INDEXES);
		function.inline_tree = table->function_data + tree;
	}
	return function;
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
	uint32_t low = 0, high = table->function_count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (function_start(table, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return false;
	*function = go_function_by_index(table, low - 1);
	/* The entries for C functions have no lines, and are better named by their DWARF. */
	return address < function->range.end && function->lines && *function->name;
}

struct go_values go_values_of(const struct go_table *table, const struct go_function *function,
			      uint32_t offset)
{
	struct go_values values = {
		.range.end = function->range.start,
		.value = -1,
		.instruction_size = table->instruction_size,
	};

	if (offset)
		values.next =
			object_bytes(table->object, table->value_tables + offset, &values.left);
	return values;
}

static uint32_t read_varint(struct go_values *values)
{
	uint32_t number = 0;

	for (int shift = 0; values->left && shift < 32; shift += 7) {
		uint8_t byte = *values->next++;

		values->left--;
		number |= (uint32_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			break;
	}
	return number;
}

bool go_values_next(struct go_values *values)
{
	uint32_t zigzag = read_varint(values);

	if (!zigzag && values->started)
		return false;
	values->started = true;
	values->value = (int32_t)((uint32_t)values->value + (-(zigzag & 1) ^ (zigzag >> 1)));
	values->range.start = values->range.end;
	values->range.end += (uint64_t)read_varint(values) * values->instruction_size;
	return values->range.end > values->range.start;
}

/* -1 if the table has none. */
static int32_t value_at(const struct go_table *table, const struct go_function *function,
			uint32_t offset, uint64_t address)
{
	struct go_values values = go_values_of(table, function, offset);

	while (go_values_next(&values)) {
		if (address < values.range.end)
			return values.value;
	}
	return -1;
}

static void add_frame(const struct go_table *table, const struct go_function *function,
		      uint64_t address, const char *name, uint8_t flags, GArray *frames)
{
	int32_t file = value_at(table, function, function->files, address);
	int32_t line = value_at(table, function, function->lines, address);
	uint32_t path = field_at(table, table->unit_files, (uint64_t)function->first_file + file);
	struct found_frame frame = { .function = g_strdup(name), .flags = flags };

	if (file >= 0 && line > 0 && path != UINT32_MAX) {
		frame.source_file = g_strdup(string_at(table, table->files + path));
		frame.source_line = line;
	}
	g_array_append_val(frames, frame);
}

void go_name_address(const struct go_table *table, const struct go_function *function,
		     uint64_t address, GArray *frames)
{
	/* The size of runtime.inlinedCall in 32-bit fields, and where its name is. */
	uint64_t fields = table->is_go_1_20 ? 4 : 5, name_field = table->is_go_1_20 ? 1 : 3;

	for (unsigned int depth = 0; depth < MAX_INLINE_DEPTH; depth++) {
		int32_t index = value_at(table, function, function->inline_indexes, address);

		if (index < 0)
			break;
		uint64_t call = function->inline_tree + 4 * fields * index;
		const char *name =
			string_at(table, table->names + field_at(table, call, name_field));

		if (!*name)
			break;
		add_frame(table, function, address, name, FRAME_INLINED, frames);
		address = function->range.start + field_at(table, call, name_field + 1);
	}
	add_frame(table, function, address, function->name, 0, frames);
}
