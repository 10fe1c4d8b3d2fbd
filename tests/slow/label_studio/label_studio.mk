# Against the real Label Studio, which takes some minutes to install and one to start.
.PHONY: test-label-studio
test-label-studio: $(BUILD)/cartal $(VENVS)/test/ready $(VENVS)/label-studio/ready
	LABEL_STUDIO_BIN=$(abspath $(VENVS))/label-studio/bin/label-studio \
	  $(VENVS)/test/bin/pytest -c tests/pytest.ini tests/slow/label_studio
