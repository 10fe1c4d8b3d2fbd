# Pictures of every page, to look at, in $(BUILD)/screenshots. docs/web-app.png is map.png.
.PHONY: screenshots
screenshots: $(BUILD)/cartal $(VENVS)/test/ready | $(BUILD)/packages/demo
	$(VENVS)/test/bin/python -m tests.slow.web.screenshots $(BUILD)/screenshots
