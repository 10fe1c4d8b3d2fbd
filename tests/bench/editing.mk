# Searches and edits on a million items. See docs/editing.md.
.PHONY: bench-editing
bench: bench-editing

bench-editing: $(BUILD)/cartal
	PYTHONPATH=tests/support python3 tests/bench/edits.py $(ROWS)
