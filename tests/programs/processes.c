// SPDX-License-Identifier: GPL-2.0-only
/* Threads and processes that come, go and get stuck. A test counts their calls of getppid(). */

#include <linux/filter.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "scenes.h"

SCENE void mark(int times)
{
	while (times--)
		must(getppid());
}

static bool may_go(void)
{
	return !access("go", F_OK);
}

static void *mark_on_go(void *)
{
	while (!may_go())
		usleep(50'000);
	mark(10);
	return nullptr;
}

/* Its /proc may be that of the namespace above. */
static void act_mark(char **arguments)
{
	char outer[16] = {};

	must(readlink("/proc/self", outer, sizeof(outer) - 1));
	tell("pid", getpid());
	tell("pid_in_proc", strtol(outer, nullptr, 10));
	tell("uid", getuid());
	must(write(create("marked"), "x", 1));
	mark(strtol(arguments[0], nullptr, 10));
}

static void act_wait(char **)
{
	create("ready");
	mark_on_go(nullptr);
}

static pthread_barrier_t relay_end;

/* Each runner starts the next and ends, so a watch that misses one misses the last. */
static void *relay(void *)
{
	pthread_detach(pthread_self());
	usleep(1000);
	if (may_go()) {
		mark(10);
		pthread_barrier_wait(&relay_end);
	} else {
		pthread_create(&(pthread_t){}, nullptr, relay, nullptr);
	}
	return nullptr;
}

static _Atomic pid_t stuck_tid;

SCENE void *stuck_on_fifo(void *)
{
	int fd = create("fifo");

	stuck_tid = gettid();
	must(read(fd, &fd, 1));
	return nullptr;
}

SCENE void *stuck_on_lock(void *)
{
	int fd = create("lock");

	stuck_tid = gettid();
	must(flock(fd, LOCK_EX));
	return nullptr;
}

SCENE void *stuck_in_open(void *)
{
	stuck_tid = gettid();
	must(open("lonely", O_RDONLY));
	return nullptr;
}

static void get_stuck(const char *name, void *(*run)(void *))
{
	stuck_tid = 0;
	start_thread(name, run, nullptr);
	while (!stuck_tid)
		usleep(1000);
	wait_until_asleep(stuck_tid);
}

/* Three threads, two children and a relay each mark ten times. */
static void act_family(char **)
{
	pthread_t threads[3];

	for (int i = 0; i < 2; i++) {
		if (!must(fork())) {
			mark_on_go(nullptr);
			_exit(0);
		}
	}
	for (int i = 0; i < 3; i++)
		threads[i] = start_thread("worker", mark_on_go, nullptr);
	must(mkfifo("fifo", 0666));
	must(mkfifo("lonely", 0666));
	must(flock(create("lock"), LOCK_EX));
	get_stuck("early reader", stuck_on_fifo);
	get_stuck("early opener", stuck_in_open);
	pthread_barrier_init(&relay_end, nullptr, 2);
	pthread_create(&(pthread_t){}, nullptr, relay, nullptr);
	create("ready");

	pthread_barrier_wait(&relay_end);
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], nullptr);
	while (wait(nullptr) > 0)
		;
	get_stuck("late locker", stuck_on_lock);
	create("done");
	pause();
}

SCENE void *exec_from_thread(void *command)
{
	must(execvp(*(char **)command, command));
	return nullptr;
}

static void act_exec(char **command)
{
	tell("pid", getpid());
	pthread_join(start_thread("second", exec_from_thread, command), nullptr);
}

static void act_take_pid(char **arguments)
{
	pid_t pid = strtol(arguments[0], nullptr, 10);
	struct clone_args wanted = {
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&pid,
		.set_tid_size = 1,
	};

	if (must(syscall(SYS_clone3, &wanted, sizeof(wanted))))
		must(wait(nullptr));
	else
		mark(7);
}

static int wake_ends[2];

static void on_poke(int)
{
	must(write(wake_ends[1], "x", 1));
}

static void *poke_sleeper(void *)
{
	wait_until_asleep(getpid());
	must(tgkill(getpid(), getpid(), SIGUSR1));
	return nullptr;
}

static void poke_soon(int flags)
{
	must(pipe(wake_ends));
	must(sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_poke, .sa_flags = flags },
		       nullptr));
	pthread_create(&(pthread_t){}, nullptr, poke_sleeper, nullptr);
}

SCENE void restarted(void)
{
	poke_soon(SA_RESTART);
	must(read(wake_ends[0], &(char){}, 1));
}

SCENE void interrupted(void)
{
	poke_soon(0);
	must_fail(read(wake_ends[0], &(char){}, 1), EINTR);
}

SCENE void denied(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mkdirat, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ 4, rules }));
	for (int i = 0; i < 10; i++) {
		mark(1);
		must_fail(mkdirat(AT_FDCWD, "denied", 0777), EPERM);
	}
}

static void act_disturbed(char **)
{
	restarted();
	interrupted();
	denied();
}

int main(int, char **argv)
{
	static const struct act acts[] = {
		{ "mark", act_mark },
		{ "wait", act_wait },
		{ "family", act_family },
		{ "exec", act_exec },
		{ "take-pid", act_take_pid },
		{ "disturbed", act_disturbed },
		{},
	};

	return run_act(acts, argv);
}
