// SPDX-License-Identifier: GPL-2.0-only
#include "screen/parts.h"

#include "base/units.h"
#include "query/breakdown.h"
#include "query/source.h"

static constexpr size_t MOST_LISTED = BREAKDOWN_PARTS;
static constexpr uint32_t SOURCE_CONTEXT = 4;
static constexpr int WIDEST_PICTURE = 110;

const char *caller_name(const struct stack *stack, GString *scratch)
{
	if (!stack || !stack->caller)
		return nullptr;
	if (!stack->named_ancestor)
		return stack->caller->function;
	g_string_printf(scratch, "%s > %s", stack->named_ancestor->function,
			stack->caller->function);
	return scratch->str;
}

const char *cause_words(struct cause cause)
{
	return cause.wait == IOLAT_WAIT_CPU ? "run queue" : cause.words;
}

const char *call_name(const char *syscall, const char *request, GString *scratch)
{
	if (!syscall || !request)
		return syscall ? syscall : "between calls";
	g_string_printf(scratch, "%s %s", syscall, request);
	return scratch->str;
}

static void add_frame(struct passage *out, const struct frame *frame, bool is_caller)
{
	enum style style = is_caller			? STYLE_STRONG :
			   frame->flags & FRAME_RUNTIME ? STYLE_FAINT :
							  STYLE_PLAIN;
	const char *how = frame->flags & FRAME_INLINED	 ? " (inlined)" :
			  frame->flags & FRAME_TAIL_CALL ? " (tail call)" :
							   "";
	g_autofree char *name = g_strconcat(is_caller ? "> " : "  ", frame->function, how, nullptr);
	g_autofree char *source = frame_source(frame);
	g_autofree char *module = g_path_get_basename(frame->module);
	int width = out->width;

	passage_line(out);
	passage_cell(out, style, width * 45 / 100, CUT_END, name);
	passage_cell(out, style, 1, CUT_END, "");
	passage_cell(out, is_caller ? STYLE_PLAIN : STYLE_FAINT, width * 33 / 100, CUT_START,
		     source);
	passage_cell(out, style, 1, CUT_END, "");
	passage_cell(out, STYLE_FAINT, width - out->column, CUT_END, module);
}

static bool add_no_stack(struct passage *out, const struct stack *stack)
{
	if (stack && stack->count)
		return false;
	passage_line(out);
	passage_add(out, STYLE_FAINT, "  No stack was recorded.");
	return true;
}

void part_stack(struct passage *out, const struct stack *stack)
{
	if (add_no_stack(out, stack))
		return;

	bool kernel = stack->frames[0]->flags & FRAME_KERNEL, marked = kernel;

	for (size_t i = 0; i < stack->count; i++) {
		add_frame(out, stack->frames[i], !marked && stack->frames[i] == stack->caller);
		marked |= stack->frames[i] == stack->caller;
	}
	if (!stack->complete && !kernel) {
		passage_line(out);
		passage_add(out, STYLE_FAINT, "  (incomplete)");
	}
}

void part_folded_stack(struct passage *out, const struct stack *stack)
{
	if (add_no_stack(out, stack))
		return;

	g_autofree char *text = stack_text(stack);

	passage_line(out);
	passage_add(out, STYLE_PLAIN, "%s", text);
}

void part_titled_stack(struct passage *out, const char *title, const struct stack *stack)
{
	if (!stack)
		return;
	passage_heading(out, title);
	part_stack(out, stack);
}

void part_share(struct passage *out, const char *raw_label, uint64_t ns, uint64_t whole)
{
	g_autofree char *share = g_strdup_printf("%.0f%% ", percent(ns, whole));
	int width = MIN(out->width, WIDEST_PICTURE);

	passage_line(out);
	passage_cell(out, STYLE_PLAIN, 2, CUT_END, "");
	passage_cell(out, STYLE_PLAIN, width / 2, CUT_START, raw_label);
	passage_cell(out, STYLE_PLAIN, -8, CUT_END, format_duration(ns).text);
	passage_cell(out, STYLE_PLAIN, -6, CUT_END, share);
	passage_bar(out, STYLE_HEADING, width - out->column, ns, whole);
}

void part_causes(struct passage *out, uint64_t total_ns, const uint64_t wait_ns[IOLAT_WAITS])
{
	uint64_t left[IOLAT_WAITS], left_ns = total_ns;

	memcpy(left, wait_ns, sizeof(left));
	if (total_ns)
		passage_heading(out, "Where the time went");
	for (struct cause cause; left_ns && (cause = cause_of(left_ns, left)).ns;) {
		part_share(out, cause_words(cause), cause.ns, total_ns);
		left_ns = less(left_ns, cause.ns);
		if (cause.wait < IOLAT_WAITS)
			left[cause.wait] = 0;
	}
}

static void add_histogram(struct passage *out, const struct view *view,
			  const struct latencies *latencies)
{
	static const enum style styles[] = { [BAND_FAST] = STYLE_FAST,
					     [BAND_GOOD] = STYLE_GOOD,
					     [BAND_SLOW] = STYLE_SLOW };
	g_autoptr(GArray) array = bars_of(latencies, view->fast_ns, view->slow_ns);
	struct bar *bars = (struct bar *)array->data;
	uint64_t most = 0;

	for (size_t i = 0; i < array->len; i++) {
		/* A band's limit can cut a sliver off a power of two. It goes with the next. */
		if (i + 1 < array->len && bars[i].band == bars[i + 1].band &&
		    bars[i].to_ns - bars[i].from_ns < bars[i].from_ns / 10) {
			bars[i + 1].from_ns = bars[i].from_ns;
			bars[i + 1].count += bars[i].count;
			g_array_remove_index(array, i);
		}
		most = MAX(most, bars[i].count);
	}
	for (size_t i = 0; i < array->len; i++) {
		/* A gap of any length takes one line. */
		if (i && !bars[i].count && !bars[i - 1].count)
			continue;

		g_autofree char *label =
			g_strdup_printf("≥ %s", format_duration(bars[i].from_ns).text);

		passage_line(out);
		passage_cell(out, STYLE_PLAIN, -10, CUT_END, label);
		passage_cell(out, STYLE_PLAIN, -12, CUT_END,
			     bars[i].count ? format_count(bars[i].count).text : "");
		passage_cell(out, STYLE_PLAIN, 1, CUT_END, "");
		passage_bar(out, styles[bars[i].band],
			    MIN(out->width, WIDEST_PICTURE) - out->column, bars[i].count, most);
	}
}

void part_latencies(struct passage *out, struct query *query, const struct latencies *latencies,
		    const uint64_t *exact_slow)
{
	const struct view *view = query_view(query);
	struct bands bands = bands_of(latencies, view->fast_ns, view->slow_ns);

	if (exact_slow) {
		bands.good = less(bands.good + bands.slow, *exact_slow);
		bands.slow = *exact_slow;
	}

	passage_heading(out, "Latency");
	passage_line(out);
	passage_add(out, STYLE_PLAIN, "  min %s  p50 %s  p90 %s  p99 %s  p99.9 %s  max %s",
		    format_duration(latencies->min_ns).text,
		    format_duration(percentile_of(latencies, 500)).text,
		    format_duration(percentile_of(latencies, 900)).text,
		    format_duration(percentile_of(latencies, 990)).text,
		    format_duration(percentile_of(latencies, 999)).text,
		    format_duration(latencies->max_ns).text);
	passage_line(out);
	passage_add(out, STYLE_FAST, "  %s fast (under %s)", format_count(bands.fast).text,
		    format_duration(view->fast_ns).text);
	passage_add(out, STYLE_GOOD, "  %s good", format_count(bands.good).text);
	passage_add(out, STYLE_SLOW, "  %s slow (from %s)", format_count(bands.slow).text,
		    format_duration(view->slow_ns).text);
	add_histogram(out, view, latencies);
}

static void add_more(struct passage *out, size_t count)
{
	if (count <= MOST_LISTED)
		return;
	passage_line(out);
	passage_add(out, STYLE_FAINT, "  and %s more", format_count(count - MOST_LISTED).text);
}

void part_breakdown(struct passage *out, const char *title, struct query *query,
		    const struct group *group, enum dimension dimension)
{
	g_autoptr(Query) within = query_within(query, group, &dimension, 1);
	struct breakdown top = query_breakdown(within, dimension);

	if (!top.values || (top.values == 1 && !top.parts[0].value->text))
		return;
	passage_heading(out, title);
	for (size_t i = 0; i < MIN(top.values, MOST_LISTED); i++)
		part_share(out, top.parts[i].value->text ?: "none", top.parts[i].ns,
			   group->latencies.total_ns);
	add_more(out, top.values);
}

void part_slowest(struct passage *out, struct query *query)
{
	struct event_list events = query_slow_events(query);
	g_autoptr(GString) scratch = g_string_new(nullptr);

	if (events.count)
		passage_heading(out, "Slowest calls");
	for (size_t i = 0; i < MIN(events.count, MOST_LISTED); i++) {
		const struct event *event = &events.items[i].event;
		g_autofree char *reason = event_reason(&events.items[i]);

		passage_line(out);
		passage_cell(out, STYLE_STRONG, -8, CUT_END,
			     format_duration(event->duration_ns).text);
		passage_cell(out, STYLE_PLAIN, 1, CUT_END, "");
		passage_add(out, STYLE_PLAIN, "%s at %s in thread %d: %s",
			    call_name(event->call.syscall, event->call.request, scratch),
			    format_instant(event->start_ns).text, event->actor.tid, reason);
	}
	add_more(out, events.count);
}

void part_source(struct passage *out, struct query *query, const struct frame *frame)
{
	if (!frame || !frame->source_file)
		return;

	struct source_lines source = query_source(query, frame, SOURCE_CONTEXT);
	g_autofree char *place = frame_source(frame);

	passage_heading(out, place);
	if (!source.count) {
		passage_line(out);
		passage_add(out, STYLE_FAINT,
			    "  The file cannot be read here. --source DIR names the source tree.");
	}
	for (uint32_t i = 0; i < source.count; i++) {
		bool here = source.first + i == frame->source_line;
		g_autoptr(GString) line = g_string_new(nullptr);

		g_string_printf(line, "%c%6u  %s", here ? '>' : ' ', source.first + i,
				source.lines[i]);
		g_string_replace(line, "\t", "    ", 0);
		passage_line(out);
		passage_cell(out, here ? STYLE_STRONG : STYLE_PLAIN, out->width, CUT_END,
			     line->str);
	}
}
