# The long form of the seeded damage test. See docs/durability.md.
.PHONY: test-damage
test-damage: $(BUILD)/cartal $(VENVS)/test/ready
	CARTAL_DAMAGE_CASES=540 $(VENVS)/test/bin/pytest -c tests/pytest.ini -s tests/damage/test_seeded.py
