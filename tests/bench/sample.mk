# Speed without the service. See docs/benchmarks.md.
.PHONY: bench-sample bench-scan
bench: bench-sample bench-scan

bench-sample: $(BUILD)/cartal $(VENVS)/peers/ready | $(BUILD)/packages/demo
	$(VENVS)/peers/bin/python tests/bench/sample.py

# The floor must be as fast as this CPU can read.
$(BUILD)/obj/tests/bench/scan.o: COMPILE += -O3 -march=native -fopenmp-simd
bench-scan: $(BUILD)/tests/bench/scan
	python3 tests/bench/scan.py $<
