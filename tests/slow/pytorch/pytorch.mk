# The PyTorch worker, with the smallest pretrained BERT. See docs/pytorch.md.
.PHONY: test-pytorch
# The tests import PyTorch a dozen times, so its bytecode is kept.
WITH_PYTORCH = PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=$(abspath $(BUILD))/pycache \
               PYTHONPATH=$(CURDIR)/proto/python:$(CURDIR)/workers/pytorch \
               CARTAL_PYTORCH='$(abspath $(VENVS))/torch/bin/python -m cartal_pytorch'

test-pytorch: $(BUILD)/cartal $(VENVS)/torch/ready
	$(WITH_PYTORCH) $(VENVS)/torch/bin/python -m pytest -c tests/pytest.ini tests/slow/pytorch
