# Benchmarks of best-worst scaling. See docs/best-worst-scaling.md.
.PHONY: bench-bws-tuples bench-bws-adaptive
bench: bench-bws-tuples bench-bws-adaptive

bench-bws-tuples bench-bws-adaptive: bench-bws-%: $(BUILD)/tests/bench/bws_%
	@$<
