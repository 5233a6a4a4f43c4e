/* SPDX-License-Identifier: GPL-2.0-only */
/* The sections of the text report. Each prints nothing if it has nothing to say. */
#pragma once

#include "render/text_page.h"

/* Both add each module whose symbols would name a caller that they showed to @unnamed. */
void text_rows(struct text_page *page, GHashTable *unnamed);
void text_hot_functions(struct text_page *page, GHashTable *unnamed);

void text_idle(struct text_page *page);
void text_slowest(struct text_page *page);
void text_every_call(struct text_page *page);
void text_in_progress(struct text_page *page);
void text_histograms(struct text_page *page);
void text_tree(struct text_page *page, bool bottom_up);
void text_sources(struct text_page *page);
void text_threads(struct text_page *page);
void text_processes(struct text_page *page);
void text_devices(struct text_page *page);

static inline void note_unnamed(GHashTable *unnamed, const struct frame *frame)
{
	if (frame->flags & FRAME_UNNAMED && !(frame->flags & FRAME_KERNEL))
		g_hash_table_add(unnamed, (void *)frame->module);
}
