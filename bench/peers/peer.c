// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs peer.bpf.c on a process that has one thread so far.
 *
 *   peer OBJECT PID [children] [stacks] [paths] [files] [waits]
 *
 * Prints `watching` once attached. On SIGTERM it prints each histogram's call number and count.
 */
#include <bpf/libbpf.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

static void print_counts(const struct bpf_map *keys, const struct bpf_map *map)
{
	size_t key_size = bpf_map__key_size(map);
	int cpus = libbpf_num_possible_cpus();
	struct histogram values[cpus];
	char key[key_size];

	for (void *last = nullptr; !bpf_map__get_next_key(keys, last, key, key_size); last = key) {
		if (bpf_map__lookup_elem(map, key, key_size, values, sizeof(values), 0))
			continue;
		for (int cpu = 0; cpu < cpus; cpu++)
			if (values[cpu].count)
				printf("%u %llu\n", values[cpu].syscall, values[cpu].count);
	}
}

static bool has_word(char **words, const char *word)
{
	while (*words && strcmp(*words, word) != 0)
		words++;
	return *words;
}

static unsigned int pid_max(void)
{
	FILE *file = fopen("/proc/sys/kernel/pid_max", "r");
	char line[32];

	if (!file || !fgets(line, sizeof(line), file))
		err(1, "pid_max");
	fclose(file);
	return strtoul(line, nullptr, 10);
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc >= 3 ? bpf_object__open(argv[1]) : nullptr;
	struct bpf_program *program;
	sigset_t stop;

	if (!object)
		errx(2, "usage: peer OBJECT PID [children] [stacks] [paths] [files] [waits]");
	sigemptyset(&stop);
	sigaddset(&stop, SIGTERM);
	sigprocmask(SIG_BLOCK, &stop, nullptr);

#define map(name) bpf_object__find_map_by_name(object, name)
	__u32 pid = strtoul(argv[2], nullptr, 10);
	struct thread first = { .watched = true };
	struct settings settings = {
		.only_tgid = has_word(argv, "children") ? 0 : pid,
		.stacks = has_word(argv, "stacks"),
		.paths = has_word(argv, "paths"),
		.files = has_word(argv, "files"),
		.waits = has_word(argv, "waits"),
	};

	memcpy((void *)bpf_map__initial_value(map(".rodata"), &(size_t){}), &settings,
	       sizeof(settings));
	bpf_map__set_max_entries(map("threads"), pid_max());
	bpf_program__set_autoload(bpf_object__find_program_by_name(object, "on_switch"),
				  settings.waits);
	if (bpf_object__load(object) ||
	    bpf_map__update_elem(map("threads"), &pid, sizeof(pid), &first, sizeof(first), 0))
		errx(1, "the kernel refused the program");
	bpf_object__for_each_program(program, object)
		if (bpf_program__autoload(program) && !bpf_program__attach(program))
			errx(1, "cannot attach %s", bpf_program__name(program));
	fputs("watching\n", stderr);

	sigwait(&stop, &(int){});
	print_counts(map("by_syscall"), map("by_syscall"));
	/* Only the slots of stacks that were seen are read, to keep the peer's own work small. */
	print_counts(map("stacks"), map("by_stack"));
	print_counts(map("by_key"), map("by_key"));
	print_counts(map("by_path"), map("by_path"));
	return 0;
}
