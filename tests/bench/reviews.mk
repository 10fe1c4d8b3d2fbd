# The figures of docs/review-tasks.md. The second downloads an encoder.
.PHONY: bench-reviews bench-reviews-encoder
bench: bench-reviews bench-reviews-encoder

bench-reviews: $(BUILD)/cartal
	python3 tests/bench/reviews.py

bench-reviews-encoder: $(BUILD)/cartal
	python3 tests/bench/reviews.py --encoder intfloat/e5-small-v2:int8
