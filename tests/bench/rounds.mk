# Rounds through the service. See docs/scaling-out.md.
ROUND_BENCHMARKS := $(addprefix bench-rounds-,warm workers fairness memory scale)
.PHONY: $(ROUND_BENCHMARKS)
# Not `scale`, which takes 6 GB of memory and 8 GB of disk.
bench: $(filter-out %-scale,$(ROUND_BENCHMARKS))

$(ROUND_BENCHMARKS): bench-rounds-%: $(BUILD)/cartal $(VENVS)/peers/ready
	PYTHONPATH=tests/support $(VENVS)/peers/bin/python tests/bench/rounds.py $*
