// SPDX-License-Identifier: GPL-2.0-only
/*
 * A QEMU plugin that lists the cache lines that the module's code touches in an x86-64 guest.
 *
 * It starts when the file `build/share/code` appears, with the address of the entry probe and the
 * bounds of the module's code. For each CPU's next calls it writes `CPU CALL LINE WRITTEN` to
 * `build/share/lines`.
 */
#include <inttypes.h>
#include <stdio.h>

constexpr uint64_t FIRST_MODULE_ADDRESS = 0xffffffffa0000000;
constexpr unsigned int CPUS = 2;
constexpr long CALLS = 1000;
constexpr uint64_t LINE_BYTES = 64;
/* The probe reads memory first within this many bytes of its start. */
constexpr uint64_t PROLOGUE_BYTES = 8;

/* Version 1 of QEMU's interface. Debian packages no header for it. */
struct block;
struct instruction;
typedef void access_callback(unsigned int cpu, uint32_t kind, uint64_t address, void *data);
constexpr int READS_NO_REGISTERS = 0;
constexpr int READS_AND_WRITES = 3;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t id, struct block *));
size_t qemu_plugin_tb_n_insns(const struct block *block);
struct instruction *qemu_plugin_tb_get_insn(const struct block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct instruction *instruction);
void qemu_plugin_register_vcpu_mem_cb(struct instruction *instruction, access_callback *callback,
				      int flags, int accesses, void *data);
bool qemu_plugin_mem_is_store(uint32_t kind);

int qemu_plugin_version = 1;

static uint64_t entry, code_start, code_end;
static FILE *out;

static void look_for_start(void)
{
	static unsigned long accesses;
	FILE *code = ++accesses % 100'000 ? nullptr : fopen("build/share/code", "r");

	if (!code)
		return;
	/* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the suite wrote them. */
	if (fscanf(code, "%" SCNx64 "%" SCNx64 "%" SCNx64, &entry, &code_start, &code_end) == 3)
		out = fopen("build/share/lines", "w");
	fclose(code);
}

static void on_access(unsigned int cpu, uint32_t kind, uint64_t address, void *data)
{
	static long calls[CPUS];
	uint64_t code = (uintptr_t)data;

	if (!out)
		look_for_start();
	if (!out || code < code_start || code > code_end || cpu >= CPUS)
		return;
	calls[cpu] += code - entry < PROLOGUE_BYTES;
	if (calls[cpu] && calls[cpu] <= CALLS)
		fprintf(out, "%u %ld %" PRIx64 " %d\n", cpu, calls[cpu], address / LINE_BYTES,
			qemu_plugin_mem_is_store(kind));
}

static void on_translation(uint64_t, struct block *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uint64_t code = qemu_plugin_insn_vaddr(instruction);

		if (code >= FIRST_MODULE_ADDRESS)
			qemu_plugin_register_vcpu_mem_cb(instruction, on_access, READS_NO_REGISTERS,
							 READS_AND_WRITES, (void *)code);
	}
}

int qemu_plugin_install(uint64_t id, const void *, int, char **)
{
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
