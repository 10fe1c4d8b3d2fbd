# The encoders against sentence-transformers and ONNX Runtime. See docs/encoders.md.
.PHONY: test-encoders bench-encoders
bench: bench-encoders

ENCODER_PROBE := $(BUILD)/tests/slow/encoders/probe
WITH_ENCODER_PEERS = PROBE=$(ENCODER_PROBE) $(VENVS)/torch/bin/python

test-encoders: $(ENCODER_PROBE) $(VENVS)/torch/ready
	$(WITH_ENCODER_PEERS) -m pytest -s -c tests/pytest.ini tests/slow/encoders

bench-encoders: $(ENCODER_PROBE) $(VENVS)/torch/ready
	$(WITH_ENCODER_PEERS) -m tests.slow.encoders.bench
