# The store's benchmarks. See docs/store.md. ROWS='1000000 10000000' sets the sizes to import.
STORE_BENCHMARKS := $(addprefix bench-store-,annotation latency labels import)
.PHONY: $(STORE_BENCHMARKS)
bench: $(STORE_BENCHMARKS)

$(STORE_BENCHMARKS): bench-store-%: $(BUILD)/cartal $(BUILD)/tests/bench/annotation_load
	PYTHONPATH=tests/support python3 tests/bench/store.py $* $(if $(filter import,$*),$(ROWS))

# How long anybody can hold Redis. These need no data set.
STORE_LIMITS := $(addprefix bench-store-,limits neighbours growth)
.PHONY: $(STORE_LIMITS)
bench: $(STORE_LIMITS)

$(STORE_LIMITS): bench-store-%: $(BUILD)/cartal
	PYTHONPATH=tests/support python3 tests/bench/store_limits.py $*
