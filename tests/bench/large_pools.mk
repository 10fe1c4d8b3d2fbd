# See docs/large-pools.md. `make bench-large-pools ARGS='--only rounds --seeds 10'` runs a part.
.PHONY: bench-large-pools test-long-labels
bench: bench-large-pools

bench-large-pools: $(BUILD)/cartal $(VENVS)/torch/ready
	$(VENVS)/torch/bin/python tests/bench/large_pools.py $(ARGS)

test-long-labels: $(BUILD)/tests/slow/long_labels $(BUILD)/cartal
	@CK_TIMEOUT_MULTIPLIER=5 $<
