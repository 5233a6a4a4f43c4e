// SPDX-License-Identifier: GPL-2.0-only
#include "query/verdict.h"
#include "render/diff.h"
#include "render/json_rows.h"

static void write_side(struct json_writer *json, const char *key, struct query *query)
{
	json_open(json, key, '{');
	json_count(json, "duration_ns", query_duration(query));
	json_text(json, "verdict", verdict_names[query_verdict(query)->kind]);
	json_count(json, "count", query_totals(query)->all.latencies.count);
	json_count(json, "total_ns", query_totals(query)->all.latencies.total_ns);
	json_close(json, '}');
}

static void write_group(struct json_report *report, const char *key, const struct group *group)
{
	if (!group) {
		json_text(&report->json, key, nullptr);
		return;
	}
	json_open(&report->json, key, '{');
	json_figures(report, group);
	json_close(&report->json, '}');
}

void render_diff_json(FILE *out, struct query *before, struct query *after, size_t top)
{
	struct json_report report = json_report_begin(out, after);
	struct change_list changes = query_changes(before, after);
	struct hot_change_list hot = query_hot_changes(before, after);
	struct json_writer *json = &report.json;

	write_side(json, "before", before);
	write_side(json, "after", after);
	changes.count = MIN(changes.count, top ?: SIZE_MAX);
	json_open(json, "rows", '[');
	for_each_item(change, changes) {
		report.query = change->after ? after : before;
		json_open(json, nullptr, '{');
		json_key(&report, change_row(change)->key);
		json_signed(json, "delta_total_ns", change_in(change, COLUMN_TOTAL));
		json_signed(json, "delta_count", change_in(change, COLUMN_CALLS));
		write_group(&report, "before", change->before);
		write_group(&report, "after", change->after);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_open(json, "hot_functions", '[');
	for_each_item(change, hot) {
		json_open(json, nullptr, '{');
		json_text(json, "function", change->function);
		json_text(json, "module", change->module);
		json_count(json, "before_ns", change->before_ns);
		json_count(json, "after_ns", change->after_ns);
		json_close(json, '}');
	}
	json_close(json, ']');
	json_report_end(&report);
}
