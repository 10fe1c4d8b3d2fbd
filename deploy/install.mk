# make install, which honors PREFIX and DESTDIR. See docs/deploy.md.
LIBDIR ?= $(PREFIX)/lib
SONAME := libcartal.so.0
SHARE = $(DESTDIR)$(PREFIX)/share
LIBRARY_OBJECTS := $(call objects,$(call find,sampler/library,*.c))
INSTALLED := $(addprefix $(BUILD)/,cartal $(SONAME) cartal.1 cartal.bash)

.PHONY: install
all: $(INSTALLED)

$(BUILD)/$(SONAME): $(LIBRARY_OBJECTS) $(ARCHIVE)
	@$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$(SONAME),-z,defs,--exclude-libs,ALL \
	    -o $@ $^ $(LIBS)

$(BUILD)/manual: $(call objects,deploy/manual/manual.c) $(ARCHIVE)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/cartal.1: $(BUILD)/manual
	@$< man >$@

$(BUILD)/cartal.bash: $(BUILD)/manual
	@$< bash >$@

install: $(INSTALLED)
	install -D $(BUILD)/cartal "$(DESTDIR)$(PREFIX)/bin/cartal"
	install -D -m 644 $(BUILD)/$(SONAME) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libcartal.so"
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' deploy/cartal.pc.in | \
	    install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/cartal.pc"
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include" sampler/library/cartal.h
	install -D -m 644 -t "$(SHARE)/man/man1" $(BUILD)/cartal.1
	install -D -m 644 $(BUILD)/cartal.bash "$(SHARE)/bash-completion/completions/cartal"
	install -D -m 644 -t "$(SHARE)/cartal" deploy/redis.conf deploy/stunnel.conf
	for package in proto/python/cartal workers/pytorch/cartal_pytorch; do \
	    install -D -m 644 -t "$(SHARE)/cartal/$$package" $$(find $$package -maxdepth 1 -type f) && \
	    install -m 644 $$package/../pyproject.toml "$(SHARE)/cartal/$$package/.." || exit; \
	done
	install -D -m 644 -t "$(SHARE)/doc/cartal" README.md
	install -D -m 644 -t "$(SHARE)/doc/cartal/docs" docs/*
