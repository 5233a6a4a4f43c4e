# SPDX-License-Identifier: GPL-2.0-only
# The page that --format html writes: bundled from page/, and embedded in the tool.

PAGE_PACKAGES := page/node_modules/.package-lock.json
PAGE_SOURCES := page/build.ts $(shell find page/src -type f)
PAGE_FORMATTED := '**/*.{ts,js,css}'

$(PAGE_PACKAGES): page/package.json page/package-lock.json
	$(call step,NPM)
	@command -v npm >/dev/null || { echo "the page needs Node.js 26 and npm; install them" >&2; exit 1; }
	$(Q)cd page && npm ci --loglevel=error >/dev/null && touch ../$@

$(GEN)/page.html: $(PAGE_SOURCES) $(PAGE_PACKAGES)
	$(call step,BUNDLE)
	$(Q)node page/build.ts $@

PAGE_OBJECTS := $(foreach kind,plain sanitized,$(OUT)/$(kind)/user/render/html.o)
$(PAGE_OBJECTS): $(GEN)/page.html
$(PAGE_OBJECTS): TOOL_CPPFLAGS += --embed-dir=$(GEN)
$(OUT)/tidy/user/render/html.c.ok: $(GEN)/page.html
$(OUT)/tidy/user/render/html.c.ok: TOOL_CPPFLAGS += --embed-dir=$(GEN)

LINTERS += lint-page
FORMATTERS += format-page
EXTRA_TESTS += test-page

.PHONY: lint-page format-page test-page
lint-page: $(PAGE_PACKAGES)
	$(Q)cd page && npx tsc && npx eslint && npx prettier --log-level warn --check $(PAGE_FORMATTED)

format-page: $(PAGE_PACKAGES)
	$(Q)cd page && npx prettier --log-level warn --write $(PAGE_FORMATTED)

test-page: $(PAGE_PACKAGES) $(OUT)/bin/iolatctl $(PROGRAMS_DIR)/make_recording
	$(Q)PATH=$(abspath $(OUT)/bin):$(abspath $(PROGRAMS_DIR)):$$PATH \
		node --test --test-reporter=tap --test-timeout=300000 page/test/page.test.ts
