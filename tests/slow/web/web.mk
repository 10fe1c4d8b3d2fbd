.PHONY: test-web screenshots

# All of the browser tests; `make test` runs the first few.
test-web: $(BUILD)/cartal $(VENVS)/test/ready
	$(VENVS)/test/bin/pytest -c tests/pytest.ini -s tests/web tests/slow/web

# Pictures of every page, to look at, in $(BUILD)/screenshots. docs/web-app.png is map.png.
screenshots: $(BUILD)/cartal $(VENVS)/test/ready | $(BUILD)/packages/demo
	$(VENVS)/test/bin/python -m tests.slow.web.screenshots $(BUILD)/screenshots
