// SPDX-License-Identifier: GPL-2.0-only
/* The terminal, and the event loop's sources. What is shown, and what keys do, is in browser.c. */
#include "screen/screen.h"

#include <glib-unix.h>
#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "base/error.h"
#include "screen/browser.h"

static constexpr int ESCAPE_DELAY_MS = 25;
static constexpr int WAIT_FOR_WRITER_MS = 100;
static constexpr int REST_PER_WORK = 9;

struct screen {
	SCREEN *terminal;
	struct browser browser;
	void (*on_quit)(void *data);
	void *data;

	/*
	 * A terminal that stops reading, as behind a stalled connection, must not stall a watch. So
	 * this thread does the writing, and until it ends nothing else may call ncurses.
	 */
	GThread *writer;
	bool resized, redraw_wanted, closed;

	unsigned int key_source, reload_source;
	int64_t rest_until_us;
};

static void redraw(struct screen *screen);

static void close_screen(struct screen *screen)
{
	screen->closed = true;
	g_clear_handle_id(&screen->key_source, g_source_remove);
	screen->on_quit(screen->data);
}

static gboolean on_keys(int fd, GIOCondition condition, void *data)
{
	struct screen *screen = data;
	bool open = !(condition & (G_IO_HUP | G_IO_ERR | G_IO_NVAL));
	wint_t code;

	for (int kind; open && (kind = get_wch(&code)) != ERR;)
		open = browser_press(&screen->browser,
				     kind == KEY_CODE_YES ? SPECIAL(code) : (int)code);
	if (open)
		redraw(screen);
	else
		close_screen(screen);
	return G_SOURCE_CONTINUE;
}

/* Held until the terminal is given back, so that a second Ctrl+C cannot leave it in disorder. */
static gboolean on_signal(void *screen)
{
	close_screen(screen);
	return G_SOURCE_CONTINUE;
}

static gboolean on_written(void *data)
{
	struct screen *screen = data;

	g_clear_pointer(&screen->writer, g_thread_join);
	if (!screen->closed)
		screen->key_source =
			g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, on_keys, screen);
	if (screen->redraw_wanted)
		redraw(screen);
	return G_SOURCE_REMOVE;
}

static void *write_frame(void *screen)
{
	doupdate();
	g_idle_add_full(G_PRIORITY_DEFAULT, on_written, screen, nullptr);
	return nullptr;
}

static void redraw(struct screen *screen)
{
	struct winsize size;

	screen->redraw_wanted = screen->writer;
	if (screen->writer || screen->closed)
		return;
	if (screen->resized && !ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col) {
		resize_term(size.ws_row, size.ws_col);
		clearok(stdscr, true);
	}
	screen->resized = false;
	browser_draw(&screen->browser);
	wnoutrefresh(stdscr);
	g_clear_handle_id(&screen->key_source, g_source_remove);
	screen->writer = g_thread_new("screen", write_frame, screen);
}

static gboolean on_resize(void *data)
{
	struct screen *screen = data;

	screen->resized = true;
	redraw(screen);
	return G_SOURCE_CONTINUE;
}

static gboolean on_reload(void *data)
{
	struct screen *screen = data;
	int64_t start_us = g_get_monotonic_time();

	screen->reload_source = 0;
	if (screen->writer) {
		screen_refresh(screen);
		return G_SOURCE_REMOVE;
	}
	browser_reload(&screen->browser);
	redraw(screen);

	int64_t end_us = g_get_monotonic_time();

	screen->rest_until_us = end_us + REST_PER_WORK * (end_us - start_us);
	return G_SOURCE_REMOVE;
}

static gboolean on_idle(void *screen)
{
	return browser_prepare(&((struct screen *)screen)->browser);
}

void screen_refresh(struct screen *screen)
{
	int64_t rest_ms = (screen->rest_until_us - g_get_monotonic_time()) / 1000;

	if (!screen->reload_source)
		screen->reload_source = g_timeout_add(
			MAX(rest_ms, screen->writer ? WAIT_FOR_WRITER_MS : 0), on_reload, screen);
}

static void remove_sources(struct screen *screen)
{
	while (g_source_remove_by_user_data(screen))
		continue;
}

bool screen_is_possible(void)
{
	const char *type = g_getenv("TERM");
	pid_t foreground = tcgetpgrp(STDIN_FILENO);

	return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) && type && *type &&
	       !g_str_equal(type, "dumb") && (foreground < 0 || foreground == getpgrp());
}

struct screen *screen_new(struct store *store, const struct view *view, bool live,
			  void (*on_quit)(void *data), void *data, GError **error)
{
	struct screen *screen = g_new0(struct screen, 1);

	/* Like the reports, the screen is in UTF-8 even where no locale is set up. */
	if (!g_str_equal(nl_langinfo(CODESET), "UTF-8"))
		setlocale(LC_CTYPE, "C.UTF-8");
	/* Before ncurses starts, which takes these signals only if nobody has. */
	g_unix_signal_add(SIGWINCH, on_resize, screen);
	g_unix_signal_add(SIGINT, on_signal, screen);
	g_unix_signal_add(SIGTERM, on_signal, screen);
	screen->terminal = newterm(nullptr, stdout, stdin);
	/* Servers often lack the entry of a new terminal, and all of those speak xterm. */
	if (!screen->terminal)
		screen->terminal = newterm("xterm", stdout, stdin);
	if (!screen->terminal) {
		remove_sources(screen);
		g_free(screen);
		fail(error, "this terminal is unknown; install ncurses-base, or set TERM");
		return nullptr;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);
	canvas_start_colours();

	screen->on_quit = on_quit;
	screen->data = data;
	browser_init(&screen->browser, store, view, live);
	redraw(screen);
	if (!live)
		g_idle_add(on_idle, screen);
	return screen;
}

void screen_free(struct screen *screen)
{
	if (!screen)
		return;
	g_clear_pointer(&screen->writer, g_thread_join);
	remove_sources(screen);
	browser_clear(&screen->browser);
	endwin();
	delscreen(screen->terminal);
	g_free(screen);
}
