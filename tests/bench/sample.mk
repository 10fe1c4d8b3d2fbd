.PHONY: bench-sample
bench: bench-sample

bench-sample: $(BUILD)/cartal $(VENVS)/peers/ready
	$(VENVS)/peers/bin/python tests/bench/sample.py
