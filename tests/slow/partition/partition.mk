# Needs root, for network namespaces of its own. See docs/scaling-out.md.
.PHONY: test-partition
test-partition: $(BUILD)/cartal $(VENVS)/test/ready
	$(VENVS)/test/bin/pytest -c tests/pytest.ini tests/slow/partition
