/* SPDX-License-Identifier: GPL-2.0-only */
/* What a query holds, interval by interval, so that the page can filter it by time. */
#pragma once

#include "query/query.h"
#include "render/html_sheet.h"

/* Adds the sheets of page/src/data.ts to @book. Returns the source lines to quote, by frame. */
json_t *html_add_facts(struct book *book, struct query *query);
