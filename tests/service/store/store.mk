# The store's long tests. See docs/durability.md.
.PHONY: test-crashes test-failover test-valkey

# Without CFLAGS, since Redis has no sanitizer to go with it.
SLOW_FSYNC := $(BUILD)/tests/slow_fsync.so
$(SLOW_FSYNC): tests/service/store/slow_fsync.c
	@mkdir -p $(@D)
	@$(CC) -shared -fPIC -o $@ $<

run/tests/service/store/test_durability: $(SLOW_FSYNC)

test-crashes test-failover: test-%: $(BUILD)/tests/slow/% $(BUILD)/cartal $(SLOW_FSYNC)
	@CK_TIMEOUT_MULTIPLIER=5 $<

# The service's suites again, with valkey-server in the place of redis-server.
$(VENVS)/valkey/bin/valkey-server:
	micromamba create -q -y -p $(VENVS)/valkey -c conda-forge valkey-server

test-valkey: $(VENVS)/valkey/bin/valkey-server
	@mkdir -p $(BUILD)/valkey && ln -sf $(abspath $<) $(BUILD)/valkey/redis-server
	@$(BUILD)/valkey/redis-server --version
	for suites in service rounds scaling/test_task; do \
	  PATH="$(abspath $(BUILD)/valkey):$$PATH" $(MAKE) check ONLY=tests/$$suites || exit; done
