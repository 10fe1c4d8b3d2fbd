# Models of scores. See docs/moderation.md and docs/models.md.
.PHONY: bench-harshness bench-intimacy
bench: bench-harshness bench-intimacy

# Such as HARSHNESS='--vectors vectors.vec --fine-tune FacebookAI/roberta-base'.
bench-harshness: $(BUILD)/cartal
	python3 tests/bench/harshness_default.py
	python3 tests/bench/harshness.py $(HARSHNESS)

INTIMACY := $(CARTAL_DATA)/scaling/intimacy
EVALUATE_INTIMACY := $(BUILD)/cartal evaluate --labeled $(INTIMACY)-train.jsonl \
                     --test $(INTIMACY)-test.jsonl

bench-intimacy: $(BUILD)/cartal
	$(EVALUATE_INTIMACY)
	$(EVALUATE_INTIMACY) --encoder all-MiniLM-L6-v2
