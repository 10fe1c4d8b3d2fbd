# make, make demo, make test, make lint, make bench, make install. See docs/development.md.
VERSION := 0.1.0
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
CARTAL_DATA ?= $(abspath ../shared/data)
export CARTAL_DATA

# All cores, except where benchmarks would disturb each other.
ifneq ($(filter bench%,$(MAKECMDGOALS)),)
.NOTPARALLEL:
else ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

PACKAGES := glib-2.0 gio-2.0 jansson hiredis libzmq icu-uc icu-i18n libxxhash zlib libzip \
            libxml-2.0 libmicrohttpd libcurl libcmark-gfm
# Deferred, because the packages may be installed only while make runs.
pkg_cflags = $(eval pkg_cflags := $(patsubst -I%,-isystem %, \
             $(shell pkg-config --cflags $(PACKAGES))))$(pkg_cflags)
pkg_libs = $(shell pkg-config --libs $(PACKAGES))

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wvla \
            -Wmissing-prototypes -Wno-missing-field-initializers
# No contraction, so that a sum does not depend on what the compiler chose to fuse.
C_DIALECT = -std=c11 -D_GNU_SOURCE -DCARTAL_VERSION='"$(VERSION)"' -iquote . -ffp-contract=off \
            -fno-math-errno -pthread $(pkg_cflags)
COMPILE = $(CC) $(C_DIALECT) $(WARNINGS) $(WERROR) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS)
LIBS = -Wl,--as-needed $(pkg_libs) -llinear -lsvm -lxlsxwriter -lstemmer -lm -pthread $(EXTRA_LIBS)

find = $(sort $(shell find $(1) -name '$(2)' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

PRODUCT := cartography proto workers sampler
MAIN := sampler/cli/main.c
SOURCES := $(filter-out $(MAIN),$(call find,$(PRODUCT),*.c))
ARCHIVE := $(BUILD)/libcartal-internal.a

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/cartal

$(BUILD)/cartal: $(call objects,$(MAIN)) $(ARCHIVE)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(ARCHIVE): $(call objects,$(SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/obj/%.o: %.c | $(BUILD)/packages/build
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/packages/%: deploy/packages.txt
	@deploy/install-packages $*
	@mkdir -p $(@D) && touch $@

# -MMD does not see the files that ASSET() embeds.
$(foreach source,$(shell grep -rl --include='*.c' '^ASSET' $(PRODUCT) deploy), \
  $(eval $(call objects,$(source)): $(shell sed -n 's/^ASSET.*"\(.*\)".*/\1/p' $(source))))

demo: $(BUILD)/cartal $(BUILD)/packages/demo
	@deploy/demo $(BUILD)

clean:
	rm -rf $(BUILD)

include tests/tests.mk
include $(filter-out tests/tests.mk,$(call find,deploy tests,*.mk))
-include $(call find,$(BUILD)/obj,*.d)
