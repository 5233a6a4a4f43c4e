/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up database server: a parent, its workers, their calls and their disk. */
#pragma once

#include "store/writer.h"

struct scenario {
	int seed, threads;
	int rows,
		stacks; /* further distinct rows, spread over the run, and the stacks they share */
	int seconds;
	int steady_rows; /* further rows that recur in every second */
	int build;	 /* moves every address and line, as a rebuild does */
	double flush_factor;
	gboolean hostile;
};

typedef void second_done(int second);

[[nodiscard]] bool scenario_play(const struct scenario *scenario, struct store_writer *writer,
				 second_done *done, GError **error);
