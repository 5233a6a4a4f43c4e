/* SPDX-License-Identifier: GPL-2.0-only */
/* What iolat knows about each call, by name, whatever its number in an ABI. */
#pragma once

#include "base/model.h"
#include "iolat_abi.h"

/* Arguments count from 1, as in struct iolat_call_spec. */
struct call_traits {
	const char *names; /* with a space between */
	enum call_class class;
	uint8_t fd, path, size, offset, request;
	bool bytes;
	enum iolat_role role;
	enum iolat_wait usual_wait; /* for a call that blocked before the watch; 0 if unknown */
};

/* Ends with no names. A call that is not here is of class other. */
extern const struct call_traits call_traits[];

/* From number 451 on, all ABIs agree. These are newer than libseccomp's lists may be. */
constexpr int FIRST_RECENT_CALL = 451;
extern const char *const recent_calls[];

/* By opcode. */
extern const char *const uring_operations[];
