import pytest

from tests.support.browser import Browser


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    # Animations would only cost time.
    still = [{"name": "prefers-reduced-motion", "value": "reduce"}]
    browser.command("Emulation.setEmulatedMedia", features=still)
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium):
    """Fails the test if a script has thrown, or has broken the page's policy."""
    yield chromium
    chromium.script("localStorage.clear(); sessionStorage.clear()")
    chromium.driver.get("about:blank")
    chromium.screen(1200, 760)
    assert chromium.errors() == []
