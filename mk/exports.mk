# SPDX-License-Identifier: GPL-2.0-only
# The code that packs pprof's messages, and what the tests of `serve` need.

GENERATED += $(GEN)/pprof.pb-c.h
TOOL_SOURCES += $(GEN)/pprof.pb-c.c

$(GEN)/pprof.pb-c.c $(GEN)/pprof.pb-c.h &: user/render/pprof.proto
	$(call step,PROTOC)
	$(Q)protoc-c --proto_path=$(<D) --c_out=$(GEN) $<

PROGRAMS += $(PROGRAMS_DIR)/serve_scenario
SERVE_SCENARIO_SOURCES := tests/tools/serve_scenario.c tests/tools/scenario.c \
	user/symbols/protocol.c user/symbols/worker/sandbox.c \
	$(wildcard $(patsubst %,user/%/*.c,base store query serve))

$(PROGRAMS_DIR)/serve_scenario: $(SERVE_SCENARIO_SOURCES:%.c=$(OUT)/plain/%.o)
	$(call step,LD)
	$(Q)$(CC) $(CFLAGS) -o $@ $^ $(TOOL_LIBS)

# A guest has no network, so Prometheus is fetched before it boots.
.PHONY: prometheus
prometheus: | $(OUT)/toolchain-checked
	$(Q)folder=$$(scripts/prometheus) && ln -sfn "$$folder" $(OUT)/prometheus
