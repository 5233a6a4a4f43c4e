/* SPDX-License-Identifier: GPL-2.0-only */
#pragma once

constexpr char TOOL_VERSION[] = "1.0.0";
