# Kills during merges and erasures. See docs/editing.md.
.PHONY: test-edit-kills
test-edit-kills: $(BUILD)/cartal $(VENVS)/test/ready
	CARTAL_EDIT_KILLS=60 $(VENVS)/test/bin/pytest -c tests/pytest.ini -s tests/editing/test_kills.py
