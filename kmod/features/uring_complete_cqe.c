// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/io_uring.h>

void feature(void (*probe)(void *, struct io_ring_ctx *, void *, struct io_uring_cqe *))
{
	check_trace_callback_type_io_uring_complete(probe);
}
