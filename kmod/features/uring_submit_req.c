// SPDX-License-Identifier: GPL-2.0-only
#include <trace/events/io_uring.h>

void *feature = check_trace_callback_type_io_uring_submit_req;
