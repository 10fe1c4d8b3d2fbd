# See docs/deploy.md.
.PHONY: test-install
test-install: deb $(VENVS)/test/ready
	CARTAL_DEB=$(abspath $(DEB)) $(VENVS)/test/bin/pytest -c tests/pytest.ini tests/slow/install
