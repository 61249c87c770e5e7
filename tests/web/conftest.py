from tests.support.browser import browser, page, site
from tests.support.firefox import firefox

__all__ = ["browser", "firefox", "page", "site"]
