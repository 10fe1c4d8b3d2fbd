# What other models' guesses add to people's answers. See docs/suggestions.md.
.PHONY: bench-suggestions
bench: bench-suggestions

bench-suggestions: $(BUILD)/cartal
	python3 -m tests.bench.suggestions $(or $(CARTAL_DATA),../shared/data)
