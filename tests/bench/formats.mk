.PHONY: bench-formats
bench: bench-formats

bench-formats: $(BUILD)/cartal $(VENVS)/test/ready
	PYTHONPATH=tests/support $(VENVS)/test/bin/python tests/bench/formats.py
