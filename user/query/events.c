// SPDX-License-Identifier: GPL-2.0-only
#include "query/scan.h"
#include "store/packed.h"

uint64_t progress_duration(const struct part *part, const struct event_record *event,
			   uint64_t wait_ns[IOLAT_WAITS])
{
	uint64_t more = less(less(part->watch.duration_ns, event->start_ns), event->duration_ns);

	packed_add_waits(event->waits, wait_ns);
	if (event->waiting_for < IOLAT_WAITS)
		wait_ns[event->waiting_for] += more;
	return event->duration_ns + more;
}

static const struct part *part_of(const struct query *query, const struct event_record *record)
{
	return query->contents->parts
		->pdata[contents_actor(query->contents, record->key.actor)->part];
}

static struct slow_event unpack(struct query *query, const struct event_record *record,
				bool in_progress)
{
	const struct contents *contents = query->contents;
	const struct call_key *key = &record->key;
	struct slow_event slow = {
		.host = contents_name(contents, part_of(query, record)->watch.host),
		.stack = lexicon_stack(query->lexicon, key->stack),
		.blocked_in = lexicon_stack(query->lexicon, record->blocked_in),
		.in_progress = in_progress,
	};
	struct event *event = &slow.event;

	*event = (struct event){
		.actor = lexicon_actor(query->lexicon, key->actor),
		.call = { (enum activity)key->activity, (enum call_class)key->class,
			  contents_name(contents, key->syscall),
			  contents_name(contents, key->request),
			  contents_name(contents, key->error), contents_name(contents, key->file),
			  contents_name(contents, key->device) },
		.start_ns = record->start_ns,
		.duration_ns = record->duration_ns,
		.began_before_watch = record->began_before_watch,
		.result = record->result,
		.size = record->size,
		.offset = record->offset,
		.blocked_ns = record->blocked_ns,
		.woken_by = { record->waker_tid, contents_name(contents, record->waker_comm) },
		.preempted_by = { record->preemptor_tid,
				  contents_name(contents, record->preemptor_comm) },
	};
	if (!in_progress) {
		packed_add_waits(record->waits, event->wait_ns);
		return slow;
	}
	event->duration_ns = progress_duration(part_of(query, record), record, event->wait_ns);
	if (record->waiting_for > IOLAT_WAIT_CPU && record->waiting_for < IOLAT_WAITS)
		event->blocked_ns += event->duration_ns - record->duration_ns;
	return slow;
}

struct candidate {
	const struct event_record *record;
	uint64_t duration_ns;
	bool idle;
};

static void consider(struct query *query, GArray *candidates, const struct event_record *record,
		     uint64_t duration_ns)
{
	struct subject subject = { record->key };

	if (record->key.activity == ACTIVITY_STRETCH)
		subject.key.class = CLASS_COUNT;

	struct candidate candidate = { record, duration_ns, subject.key.class == CLASS_WAIT };

	if (query_overlaps(query, record->start_ns, duration_ns) &&
	    query_allows(query, ON_EVERYTHING & ~(1U << DIMENSION_INTERVAL), &subject))
		g_array_append_val(candidates, candidate);
}

static int longest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->idle - b->idle					 ?:
		       compare(b->duration_ns, a->duration_ns)		 ?:
		       compare(a->record->start_ns, b->record->start_ns) ?:
		       compare(a->record->key.actor, b->record->key.actor);
}

static struct event_list list_events(struct query *query, bool in_progress)
{
	g_autoptr(GArray) candidates = array_of(struct candidate);

	for (guint i = 0; i < query->contents->parts->len; i++) {
		const struct part *part = query->contents->parts->pdata[i];
		uint64_t wait_ns[IOLAT_WAITS] = {};
		GHashTableIter iterator;
		void *call;

		g_hash_table_iter_init(&iterator, part->progress);
		while (in_progress && g_hash_table_iter_next(&iterator, nullptr, &call))
			consider(query, candidates, call, progress_duration(part, call, wait_ns));
		if (!in_progress)
			for_each_record(struct event_record, record, part->events)
				consider(query, candidates, record, record->duration_ns);
	}
	g_array_sort(candidates, longest_first);

	struct slow_event *events = arena_new(&query->arena, struct slow_event, candidates->len);

	for (guint i = 0; i < candidates->len; i++)
		events[i] = unpack(query, g_array_index(candidates, struct candidate, i).record,
				   in_progress);
	return (struct event_list){ events, candidates->len };
}

struct event_list query_slow_events(struct query *query)
{
	if (!query->slow_events.items)
		query->slow_events = list_events(query, false);
	return query->slow_events;
}

struct event_list query_in_progress(struct query *query)
{
	if (!query->in_progress.items)
		query->in_progress = list_events(query, true);
	return query->in_progress;
}

struct event_kind_list query_event_kinds(struct query *query, struct event_list events)
{
	g_autoptr(Dictionary) seen = dictionary_new(0);
	GArray *kinds = array_of(struct event_kind);
	struct event_kind_list list;

	for_each_item(slow, events) {
		const struct event *event = &slow->event;
		uintptr_t key[] = {
			(uintptr_t)event->call.syscall,
			(uintptr_t)event->call.request,
			slow->stack ? (uintptr_t)slow->stack->caller->function : 0,
			/* A stretch has no call to tell it by. */
			event->call.syscall ? event->call.class :
					      cause_of(event->duration_ns, event->wait_ns).wait,
		};
		struct event_kind *kind =
			item_at(kinds, dictionary_add(seen, key, sizeof(key)) - 1);

		if (!kind->count++)
			kind->longest = slow;
	}
	keep_list(query, list, kinds);
	return list;
}

/* Every wait passes through the scheduler and its helpers, so their names say nothing. */
static const char *blocking_function(const struct stack *stack)
{
	static const char *const plumbing[] = { "schedule",	 "bit_wait",	    "wait_on_bit",
						"wait_for_comp", "wait_for_common", "wait_woken",
						"wait_bit" };

	for (size_t i = 0; i < stack->count; i++) {
		size_t word = 0;

		while (word < G_N_ELEMENTS(plumbing) &&
		       !strstr(stack->frames[i]->function, plumbing[word]))
			word++;
		if (word == G_N_ELEMENTS(plumbing))
			return stack->frames[i]->function;
	}
	return stack->frames[0]->function;
}

/* The kernel stack and the waker are the longest single wait's, which may be of another kind. */
static bool longest_wait_is_of(const struct event *event, int kind)
{
	for (int wait = IOLAT_FIRST_IO_WAIT; wait < IOLAT_WAITS; wait++) {
		if (wait != kind && event->wait_ns[wait] &&
		    event->wait_ns[wait] >= event->blocked_ns)
			return false;
	}
	return true;
}

char *event_reason(const struct slow_event *slow)
{
	const struct event *event = &slow->event;
	struct cause cause = cause_of(event->duration_ns, event->wait_ns);
	GString *text = g_string_new(format_duration_spaced(cause.ns).text);

	if (cause.wait == IOLAT_WAITS) {
		g_string_append(text, event->call.activity == ACTIVITY_STRETCH ? " computing" :
										 " on a CPU");
	} else if (cause.wait == IOLAT_WAIT_CPU) {
		g_string_append(text, " waiting for a CPU");
		if (event->preempted_by.comm)
			g_string_append_printf(text, ", preempted by %s (%d)",
					       event->preempted_by.comm, event->preempted_by.tid);
	} else {
		bool same_kind = longest_wait_is_of(event, cause.wait);

		if (!same_kind)
			g_string_append_printf(text, " (%s)", cause.words);
		if (slow->blocked_in && !same_kind)
			g_string_append_printf(text, "; longest wait %s",
					       format_duration_spaced(event->blocked_ns).text);
		if (slow->blocked_in)
			g_string_append_printf(text, " in %s", blocking_function(slow->blocked_in));
		if (same_kind)
			g_string_append_printf(text, " (%s)", cause.words);
		if (event->woken_by.comm)
			g_string_append_printf(text, ", woken by %s", event->woken_by.comm);
	}
	return g_string_free(text, false);
}
