# The long tests of damage and of kills. See docs/durability.md.
.PHONY: test-damage test-kills
test-damage: $(BUILD)/cartal $(VENVS)/test/ready
	CARTAL_DAMAGE_CASES=540 $(VENVS)/test/bin/pytest -c tests/pytest.ini -s \
	    tests/damage/long_cases.py tests/damage/test_seeded.py

# Each share has 50 kills and a stack of its own.
KILL_SHARES ?= 40
KILL_JOBS ?= 10
test-kills: $(BUILD)/tests/damage/kills $(BUILD)/cartal $(BUILD)/tests/slow_fsync.so
	@seq $(KILL_SHARES) | CK_TIMEOUT_MULTIPLIER=5 \
	    xargs -P $(KILL_JOBS) -I {} env CARTAL_KILLS_SEED={} $< >$(BUILD)/kills.log; status=$$?; \
	  awk '$$1 == "kills" { k += $$2; a += $$4; l += $$6; d += $$8; next } !/^(100%|Running)/ { print } \
	    END { print k " kills: " a " acknowledged, " l " lost, " d " counted twice" }' $(BUILD)/kills.log; \
	  exit $$status
