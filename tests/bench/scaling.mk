# Benchmarks of best-worst scaling. See docs/best-worst-scaling.md.
.PHONY: bench-bws-tuples bench-bws-adaptive bench-harsh-picks
bench: bench-bws-tuples bench-bws-adaptive bench-harsh-picks

bench-bws-tuples bench-bws-adaptive: bench-bws-%: $(BUILD)/tests/bench/bws_%
	@$<

bench-harsh-picks: $(BUILD)/cartal
	python3 tests/bench/harsh_picks.py
