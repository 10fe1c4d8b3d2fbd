# The test and lint targets. Each tests/**/test_*.c is a program of its own.
VENVS ?= .venv
TEST_SOURCES := $(call find,tests,test_*.c)
TEST_ARCHIVE := $(BUILD)/libtest-support.a
SUPPORT_SOURCES := $(call find,tests/support,*.c)
# `make check ONLY=tests/unit/base` runs the suites below one path, or several.
ONLY ?= tests
CHECK_RUNS := $(patsubst %.c,run/%,$(filter $(addsuffix %,$(ONLY)),$(TEST_SOURCES)))
PYTEST_FILES := $(filter $(addsuffix %,$(ONLY)),$(call find,tests,test_*.py))
export CARTAL_BIN := $(abspath $(BUILD)/cartal)
export G_SLICE := always-malloc
export LSAN_OPTIONS := suppressions=$(CURDIR)/tests/leaks.txt:print_suppressions=0

.PHONY: test check pytest sanitize bench lint format

test: check pytest

check: $(CHECK_RUNS)
	@test -n "$^" || { echo "no Check suite below $(ONLY)" >&2; exit 1; }

run/%: $(BUILD)/% $(BUILD)/cartal
	@$<

$(TEST_ARCHIVE): $(call objects,$(SUPPORT_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(call objects,$(TEST_SOURCES) $(SUPPORT_SOURCES)): | $(BUILD)/packages/test

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(TEST_ARCHIVE) $(ARCHIVE)
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs check) $(LIBS)

# One virtual environment for each file in tests/requirements.
$(VENVS)/%/ready: tests/requirements/%.txt | $(BUILD)/packages/test
	@cmp -s $< $@ || { python3 -m venv $(@D) && $(@D)/bin/pip install -q --no-compile -r $<; }
	@cp $< $@

# Files below tests/slow have targets of their own.
pytest: $(BUILD)/cartal $(BUILD)/libcartal.so.0 $(VENVS)/test/ready
	$(VENVS)/test/bin/pytest -c tests/pytest.ini $(filter-out tests/slow/%,$(PYTEST_FILES))

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
sanitize:
	$(MAKE) check BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g1 $(SANITIZERS)'

# `make lint FILES='a.c b.py'` checks only those.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
C_FILES = $(filter %.c %.h,$(FILES))
SCRIPTS = $(shell grep -lsE '^\#!.*\b(ba)?sh$$' $(FILES)) $(filter %.bash,$(FILES))
TYPED = $(filter proto/%.py workers/%.py,$(FILES))
when = $(if $(strip $(2)),$(1) $(2))

lint: $(addprefix tidy/,$(filter %.c,$(FILES))) $(VENVS)/test/ready | $(BUILD)/packages/lint
	@$(call when,clang-format --dry-run -Werror,$(C_FILES))
	@$(call when,shellcheck -x,$(SCRIPTS))
	@$(call when,luacheck -q --no-color,$(filter %.lua,$(FILES)))
	@$(call when,NODE_PATH=/usr/share/nodejs eslint -f unix,$(filter %.js,$(FILES)))
	@$(call when,$(VENVS)/test/bin/ruff check -q,$(filter %.py,$(FILES)))
	@$(call when,$(VENVS)/test/bin/ruff format -q --check,$(filter %.py,$(FILES)))
	@$(call when,$(VENVS)/test/bin/mypy --config-file tests/mypy.ini,$(TYPED))
	@tests/check-includes

tidy/%: | $(BUILD)/packages/build $(BUILD)/packages/test $(BUILD)/packages/lint
	@clang-tidy --quiet $* -- $(C_DIALECT) -fno-caret-diagnostics

format: $(VENVS)/test/ready
	@$(call when,clang-format -i,$(C_FILES))
	@$(call when,$(VENVS)/test/bin/ruff format -q,$(filter %.py,$(FILES)))
