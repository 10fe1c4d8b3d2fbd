.PHONY: bench-strategies bench-label-errors
bench: bench-strategies bench-label-errors

# `make bench-strategies PARTS='low speed'` runs only those parts.
bench-strategies: $(BUILD)/cartal $(VENVS)/peers/ready
	$(VENVS)/peers/bin/python tests/bench/strategies.py $(PARTS)

bench-label-errors: $(BUILD)/cartal $(VENVS)/peers/ready
	$(VENVS)/peers/bin/python tests/bench/label_errors.py
