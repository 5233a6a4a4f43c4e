// SPDX-License-Identifier: GPL-2.0-only
#include "capture/session.h"

#include <glib-unix.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "capture/drain.h"
#include "capture/launch.h"
#include "capture/module.h"
#include "capture/targets.h"

constexpr char CLOCKSOURCE[] = "/sys/devices/system/clocksource/clocksource0/current_clocksource";

struct session {
	const struct watch_request *request;
	char *target;
	struct calls *calls;
	struct launch *launch;
	struct drain drain;
	uint32_t id;
	int64_t started_unix_ns;

	struct session_listener listener;
	GPtrArray *sources;
	GSource *timer;
	gint64 next_drain_us, deadline_us;
	bool stopping, targets_ended, signalled;
	GError *error;
	int exit_status;
};

static bool counter_is_clock(void)
{
	g_autofree char *name = nullptr;

	return g_file_get_contents(CLOCKSOURCE, &name, nullptr, nullptr) &&
	       (!strcmp(name, "tsc\n") || !strcmp(name, "arch_sys_counter\n"));
}

static uint32_t flags_of(const struct watch_request *request)
{
	return (request->stacks ? IOLAT_COLLECT_STACKS : 0) |
	       (request->files ? IOLAT_COLLECT_FILES : 0) | (request->cpu ? IOLAT_COLLECT_CPU : 0) |
	       (request->faults ? IOLAT_COLLECT_FAULTS : 0) |
	       (request->devices ? IOLAT_COLLECT_DEVICES : 0) |
	       (request->children ? IOLAT_FOLLOW_CHILDREN : 0) |
	       (counter_is_clock() ? IOLAT_COUNTER_IS_CLOCK : 0);
}

static bool create_watch(struct session *session, GError **error)
{
	struct iolat_create create = {
		.flags = flags_of(session->request),
		.socket = channel_fd(session->drain.channel),
		.memory_bytes = session->request->memory_bytes,
		.slow_ns = MIN(session->request->slow_ns, IOLAT_MAX_SLOW_NS),
		.calls = (uintptr_t)session->calls->specs,
	};

	g_strlcpy(create.label, session->target, sizeof(create.label));
	if (!ioctl(session->drain.device, IOLAT_IOC_CREATE, &create)) {
		session->id = create.id;
		return true;
	}
	if (errno == EUSERS)
		return fail(error,
			    "%d watches are running, the most there can be; end one with "
			    "'iolatctl unwatch ID'",
			    IOLAT_MAX_WATCHES);
	if (errno == EMEDIUMTYPE)
		return fail(error, "this kernel lays out its mounts in a way that the module does "
				   "not know; watch with --no-files");
	return module_failed("start a watch", error);
}

/* Wrong usage is told first, since it is wrong with or without the module. */
static bool check_request(struct session *session, GError **error)
{
	const struct watch_request *request = session->request;

	if (request->memory_bytes < IOLAT_MIN_MEMORY || request->memory_bytes > IOLAT_MAX_MEMORY)
		return fail_usage(error, "--memory %s is out of range; give from %s to %s",
				  format_size(request->memory_bytes).text,
				  format_size(IOLAT_MIN_MEMORY).text,
				  format_size(IOLAT_MAX_MEMORY).text);
	session->calls = calls_new(request->calls, error);
	return session->calls;
}

static bool prepare(struct session *session, GError **error)
{
	const struct watch_request *request = session->request;
	struct drain *drain = &session->drain;

	drain->device = module_open(error);
	if (drain->device < 0)
		return false;
	if (request->command)
		session->launch = launch_new(request->command, request->user, error);
	if (request->command && !session->launch)
		return false;
	drain->channel = channel_new(error);
	drain->binaries = drain->channel ? binaries_new(drain->device, error) : nullptr;
	if (!drain->binaries || !create_watch(session, error))
		return false;
	if (session->launch && request->stacks)
		launch_want_tables(session->launch, drain->device);
	return targets_add(drain->device, request, IOLAT_TARGET_PREPARE, error) &&
	       binaries_send_tables(drain->binaries, true, error);
}

static void remove_source(void *source)
{
	g_source_destroy(source);
	g_source_unref(source);
}

struct session *session_new(const struct watch_request *request, GError **error)
{
	struct session *session = g_new0(struct session, 1);

	session->request = request;
	session->target = targets_describe(request);
	session->sources = g_ptr_array_new_with_free_func(remove_source);
	session->drain.device = -1;
	if (!check_request(session, error) || !prepare(session, error)) {
		session_free(session);
		return nullptr;
	}
	session->started_unix_ns = g_get_real_time() * (int64_t)NS_PER_US;
	return session;
}

struct watch_description session_description(const struct session *session)
{
	const struct watch_request *request = session->request;

	return (struct watch_description){
		.target = session->target,
		.started_unix_ns = session->started_unix_ns,
		.slow_ns = request->slow_ns,
		.interval_ns = request->interval_ns,
		.stacks = request->stacks,
		.files = request->files,
		.cpu = request->cpu,
		.faults = request->faults,
		.devices = request->devices,
	};
}

void session_stop(struct session *session)
{
	session->stopping = true;
}

static void drain_now(struct session *session)
{
	if (!drain_interval(&session->drain, false, &session->error))
		session_stop(session);
	else if (session->listener.on_interval)
		session->listener.on_interval(session->listener.data);
}

/* A drain may swallow word of news, so they are read until there are none. */
static void read_news(struct session *session)
{
	uint32_t news;

	if (session->stopping || ioctl(session->drain.device, IOLAT_IOC_NEWS, &news))
		return;
	session->targets_ended = news & IOLAT_NEWS_ENDED;
	if (((news & IOLAT_NEWS_BINARY) &&
	     !binaries_send_tables(session->drain.binaries, false, &session->error)) ||
	    (news & (IOLAT_NEWS_ENDED | IOLAT_NEWS_STOP)))
		session_stop(session);
	else if (news & IOLAT_NEWS_DRAIN)
		g_source_set_ready_time(session->timer, 0);
}

static gboolean on_news(int, GIOCondition, void *data)
{
	struct session *session = data;

	channel_clear(session->drain.channel);
	read_news(session);
	return G_SOURCE_CONTINUE;
}

static void set_timer(struct session *session)
{
	gint64 interval_us = (gint64)MAX(session->request->interval_ns / NS_PER_US, 1);
	gint64 late_us = g_get_monotonic_time() - session->next_drain_us;

	if (late_us >= 0)
		session->next_drain_us += ((late_us / interval_us) + 1) * interval_us;
	g_source_set_ready_time(session->timer, MIN(session->next_drain_us, session->deadline_us));
}

static gboolean on_timer(GSource *, GSourceFunc, void *data)
{
	struct session *session = data;

	if (g_get_monotonic_time() >= session->deadline_us)
		session_stop(session);
	if (!session->stopping)
		drain_now(session);
	set_timer(session);
	read_news(session);
	return G_SOURCE_CONTINUE;
}

static gboolean on_signal(void *data)
{
	struct session *session = data;

	session->signalled = true;
	session_stop(session);
	return G_SOURCE_CONTINUE;
}

static GSource *add_source(struct session *session, GSource *source, GSourceFunc callback)
{
	g_source_set_callback(source, callback, session, nullptr);
	g_source_attach(source, nullptr);
	g_ptr_array_add(session->sources, source);
	return source;
}

static void listen_for_signals(struct session *session)
{
	struct sigaction hangup;

	add_source(session, g_unix_signal_source_new(SIGINT), on_signal);
	add_source(session, g_unix_signal_source_new(SIGTERM), on_signal);
	/* Under nohup, the watch goes on. */
	if (!sigaction(SIGHUP, nullptr, &hangup) && hangup.sa_handler != SIG_IGN)
		add_source(session, g_unix_signal_source_new(SIGHUP), on_signal);
}

static void start_clock(struct session *session)
{
	static GSourceFuncs timer = { .dispatch = on_timer };
	uint64_t duration_us = session->request->duration_ns / NS_PER_US;

	session->next_drain_us = g_get_monotonic_time();
	session->deadline_us = session->request->duration_ns ?
				       session->next_drain_us + (gint64)duration_us :
				       G_MAXINT64;
	session->timer = add_source(session, g_source_new(&timer, sizeof(GSource)), nullptr);
	set_timer(session);
	add_source(session,
		   g_unix_fd_source_new(channel_fd(session->drain.channel), G_IO_IN | G_IO_ERR),
		   G_SOURCE_FUNC(on_news));
}

static bool attach(struct session *session, GError **error)
{
	struct drain *drain = &session->drain;
	pid_t child = session->launch ? launch_hold(session->launch, drain->device, error) : 0;

	if (child < 0)
		return false;
	/* After the fork, so that the command inherits the signal settings that this was given. */
	listen_for_signals(session);
	return targets_add(drain->device, session->request, 0, error) &&
	       (!child || targets_add_pid(drain->device, child, IOLAT_TARGET_HELD, error));
}

bool session_start(struct session *session, struct store_writer *writer,
		   struct session_listener listener, GError **error)
{
	g_autofree char *target = text_for_terminal(session->target);
	struct drain *drain = &session->drain;

	session->listener = listener;
	drain->writer = writer;
	drain->decoder = decoder_new(drain->device, session->calls, drain->binaries, writer);
	if (!attach(session, error))
		return false;
	start_clock(session);
	fprintf(stderr, "watching %s (watch %u)\n", target, session->id);
	if (session->launch)
		launch_release(session->launch);
	return true;
}

static void end_watch(struct session *session)
{
	close_descriptor(&session->drain.device);
	session->drain.device = -1;
}

bool session_run(struct session *session, GError **error)
{
	while (!session->stopping)
		g_main_context_iteration(nullptr, true);
	/* A second Ctrl+C ends the tool at once. */
	g_ptr_array_set_size(session->sources, 0);
	if (session->error) {
		g_propagate_error(error, g_steal_pointer(&session->error));
		return false;
	}
	if (!drain_interval(&session->drain, true, error))
		return false;
	end_watch(session);
	if (session->launch)
		session->exit_status = launch_status(session->launch, session->targets_ended);
	if (session->signalled)
		session->exit_status = 0;
	if (session->listener.on_end)
		session->listener.on_end(session->listener.data);
	return true;
}

int session_exit_status(const struct session *session)
{
	return session->exit_status;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	g_ptr_array_unref(session->sources);
	end_watch(session);
	launch_free(session->launch);
	decoder_free(session->drain.decoder);
	binaries_free(session->drain.binaries);
	channel_free(session->drain.channel);
	g_clear_error(&session->error);
	g_free(session->calls);
	g_free(session->target);
	g_free(session);
}
