// SPDX-License-Identifier: GPL-2.0-only
#include "query/lexicon.h"

#include "base/units.h"

static const struct frame folded_frame = { .function = OTHER, .module = OTHER };

struct lexicon *lexicon_new(struct contents *contents)
{
	struct lexicon *lexicon = g_new0(struct lexicon, 1);

	lexicon->contents = g_rc_box_acquire(contents);
	lexicon->frames = g_ptr_array_new();
	lexicon->stacks = g_ptr_array_new();
	lexicon->distinct_stacks = dictionary_new(sizeof(struct stack));
	for (int i = 0; i < DIMENSION_COUNT; i++) {
		lexicon->values[i] = g_ptr_array_new();
		lexicon->distinct_values[i] = dictionary_new(sizeof(struct value *));
	}
	return lexicon;
}

void lexicon_free(struct lexicon *lexicon)
{
	for (int i = 0; i < DIMENSION_COUNT; i++) {
		g_ptr_array_unref(lexicon->values[i]);
		dictionary_free(lexicon->distinct_values[i]);
	}
	dictionary_free(lexicon->distinct_stacks);
	g_ptr_array_unref(lexicon->stacks);
	g_ptr_array_unref(lexicon->frames);
	arena_clear(&lexicon->arena);
	contents_unref(lexicon->contents);
	g_free(lexicon);
}

static const struct frame *lexicon_frame(struct lexicon *lexicon, ref entry)
{
	void **slot = slot_at(lexicon->frames, entry);

	if (!*slot) {
		struct frame frame = contents_frame(lexicon->contents, entry);

		*slot = arena_copy(&lexicon->arena, &frame, sizeof(frame));
	}
	return *slot;
}

static const struct frame *first_without(const struct frame *const *frames, size_t count,
					 uint8_t flags)
{
	for (size_t i = 0; i < count; i++)
		if (!(frames[i]->flags & flags))
			return frames[i];
	return nullptr;
}

static void fill_stack(struct lexicon *lexicon, struct stack *stack,
		       const struct stack_record *record, size_t count)
{
	const struct frame **frames =
		arena_new(&lexicon->arena, const struct frame *, count + !count);

	frames[0] = &folded_frame;
	for (size_t i = 0; i < count; i++)
		frames[i] = lexicon_frame(lexicon, record->frames[i]);
	stack->frames = frames;
	stack->count = count + !count;
	stack->complete = record->complete;
	stack->caller = first_without(frames, count, FRAME_RUNTIME) ?: frames[0];
	if (stack->caller->flags & FRAME_UNNAMED)
		stack->named_ancestor = first_without(frames, count, FRAME_RUNTIME | FRAME_UNNAMED);
}

static struct stack *distinct_stack(struct lexicon *lexicon, ref entry)
{
	size_t count;
	const struct stack_record *record = contents_stack(lexicon->contents, entry, &count);
	g_autofree uint32_t *shown = g_new(uint32_t, 1 + 4 * count);
	uint32_t *next = shown;

	*next++ = record->complete;
	for (size_t i = 0; i < count; i++) {
		const struct frame_record *frame =
			dictionary_key(lexicon->contents->catalog[FIELD_FRAME], record->frames[i]);

		*next++ = frame->function;
		*next++ = frame->module;
		*next++ = frame->source_file;
		*next++ = frame->source_line;
	}

	uint32_t id = dictionary_add(lexicon->distinct_stacks, shown,
				     (size_t)(next - shown) * sizeof(*shown));
	struct stack *stack = dictionary_payload(lexicon->distinct_stacks, id);

	if (!stack->id)
		fill_stack(lexicon, stack, record, count);
	stack->id = id;
	return stack;
}

const struct stack *lexicon_stack(struct lexicon *lexicon, ref stack)
{
	void **slot = slot_at(lexicon->stacks, stack);

	if (stack && !*slot)
		*slot = distinct_stack(lexicon, stack);
	return *slot;
}

const char *lexicon_host(const struct lexicon *lexicon, size_t part)
{
	const struct part *found = lexicon->contents->parts->pdata[part];

	return contents_name(lexicon->contents, found->watch.host);
}

struct actor lexicon_actor(const struct lexicon *lexicon, ref actor)
{
	const struct actor_record *record = contents_actor(lexicon->contents, actor);

	return (struct actor){
		merged_serial(record->process_serial, record->part),
		merged_serial(record->thread_serial, record->part),
		record->pid,
		record->tid,
		contents_name(lexicon->contents, record->comm),
		contents_name(lexicon->contents, record->cgroup),
	};
}

static struct value *new_value(struct lexicon *lexicon, enum dimension dimension,
			       struct value value)
{
	value.id = ++lexicon->value_counts[dimension];
	return arena_copy(&lexicon->arena, &value, sizeof(value));
}

static const struct value no_value;

static const struct value *text_value(struct lexicon *lexicon, enum dimension dimension,
				      const char *text)
{
	if (!text)
		return &no_value;

	struct dictionary *distinct = lexicon->distinct_values[dimension];
	uint32_t id = dictionary_add(distinct, text, strlen(text));
	struct value **value = dictionary_payload(distinct, id);

	if (!*value)
		*value = new_value(lexicon, dimension,
				   (struct value){ .text = dictionary_key(distinct, id) });
	return *value;
}

static const struct value *task_value(struct lexicon *lexicon, enum dimension dimension,
				      uint64_t serial, int32_t number)
{
	struct value **value =
		dictionary_at(lexicon->distinct_values[dimension], &serial, sizeof(serial));

	if (!*value) {
		char digits[16];

		g_snprintf(digits, sizeof(digits), "%d", number);
		*value = new_value(
			lexicon, dimension,
			(struct value){
				.text = serial ? arena_string(&lexicon->arena, digits) : OTHER,
				.number = serial ? number : 0,
			});
	}
	return *value;
}

static const struct value *actor_value(struct lexicon *lexicon, enum dimension dimension, ref entry)
{
	struct actor actor = lexicon_actor(lexicon, entry);

	if (dimension == DIMENSION_PID)
		return task_value(lexicon, dimension, actor.process_serial, actor.pid);
	if (dimension == DIMENSION_TID)
		return task_value(lexicon, dimension, actor.thread_serial, actor.tid);
	if (dimension == DIMENSION_HOST)
		return text_value(
			lexicon, dimension,
			lexicon_host(lexicon, contents_actor(lexicon->contents, entry)->part));
	return text_value(lexicon, dimension,
			  dimension == DIMENSION_COMM ? actor.comm : actor.cgroup);
}

static const struct value *stack_value(struct lexicon *lexicon, enum dimension dimension, ref entry)
{
	const struct stack *stack = lexicon_stack(lexicon, entry);

	if (dimension == DIMENSION_FUNCTION ||
	    (dimension == DIMENSION_SOURCE && stack->caller == &folded_frame))
		return text_value(lexicon, dimension, stack->caller->function);
	if (dimension == DIMENSION_MODULE)
		return text_value(lexicon, dimension, stack->caller->module);
	if (dimension == DIMENSION_SOURCE) {
		g_autofree char *source = frame_source(stack->caller);

		return text_value(lexicon, dimension, source);
	}

	struct value **value =
		dictionary_at(lexicon->distinct_values[dimension], &stack->id, sizeof(stack->id));

	if (!*value)
		*value = new_value(lexicon, dimension, (struct value){ .stack = stack });
	return *value;
}

/* The one number in a subject that decides a dimension's value. Zero gives no value. */
static uint32_t value_source(enum dimension dimension, const struct subject *subject)
{
	switch (dimension) {
	case DIMENSION_HOST ... DIMENSION_CGROUP:
		return subject->key.actor;
	case DIMENSION_FUNCTION ... DIMENSION_STACK:
		return subject->key.stack;
	case DIMENSION_SYSCALL:
		return subject->key.syscall;
	case DIMENSION_CLASS:
		return (subject->key.class + 1U) % (CLASS_COUNT + 1U);
	case DIMENSION_REQUEST:
		return subject->key.request;
	case DIMENSION_ERROR:
		return subject->key.error;
	case DIMENSION_FILE:
		return subject->key.file;
	case DIMENSION_DEVICE:
		return subject->key.device;
	default:
		return subject->interval;
	}
}

static const struct value *make_value(struct lexicon *lexicon, enum dimension dimension,
				      uint32_t source)
{
	if (dimension <= DIMENSION_CGROUP)
		return actor_value(lexicon, dimension, source);
	if (dimension >= DIMENSION_FUNCTION && dimension <= DIMENSION_STACK)
		return stack_value(lexicon, dimension, source);
	return new_value(
		lexicon, dimension,
		(struct value){ .text = dimension == DIMENSION_CLASS ?
						class_names[source - 1] :
						contents_name(lexicon->contents, source) });
}

const struct value *lexicon_value(struct lexicon *lexicon, enum dimension dimension,
				  const struct subject *subject)
{
	uint32_t source = value_source(dimension, subject);

	if (!source)
		return &no_value;

	void **slot = slot_at(lexicon->values[dimension], source);

	if (!*slot)
		*slot = (void *)make_value(lexicon, dimension, source);
	return *slot;
}

void lexicon_set_intervals(struct lexicon *lexicon, struct interval_list intervals)
{
	if (lexicon->value_counts[DIMENSION_INTERVAL])
		return;
	for (guint i = 0; i < intervals.count; i++) {
		struct value value = {
			.text = arena_string(&lexicon->arena,
					     format_instant(intervals.items[i].start_ns).text),
			.number = i,
		};

		*slot_at(lexicon->values[DIMENSION_INTERVAL], i + 1) =
			new_value(lexicon, DIMENSION_INTERVAL, value);
	}
}
