/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The process that faces the network. All it can say to the tool is one byte, which asks for the
 * page. The answer is a message with a memory file, or with no descriptor if there is no page.
 */
#pragma once

/*
 * Gives up its privileges, sends a first byte once it serves, and serves until the tool's end of
 * @tool closes. Returns an exit status.
 */
int http_serve(int listening, int tool);
