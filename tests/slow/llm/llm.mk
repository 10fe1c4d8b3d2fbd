# Against llama.cpp's server with a real model, which is downloaded once (270 MB).
LLAMA_SERVER ?= llama-server

$(BUILD)/smollm2.gguf: tests/slow/llm/make_gguf.py $(VENVS)/llm/ready
	$(VENVS)/llm/bin/python $< HuggingFaceTB/SmolLM2-135M-Instruct $@.part
	@mv $@.part $@

.PHONY: test-llm
test-llm: $(BUILD)/cartal $(VENVS)/test/ready $(BUILD)/smollm2.gguf
	LLAMA_SERVER=$(LLAMA_SERVER) LLAMA_MODEL=$(abspath $(BUILD))/smollm2.gguf \
	  $(VENVS)/test/bin/pytest -c tests/pytest.ini -s tests/slow/llm
