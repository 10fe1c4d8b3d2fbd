from tests.support.web import browser, chromium, invited

__all__ = ["browser", "chromium", "invited"]
