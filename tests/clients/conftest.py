from tests.support.browser import site

__all__ = ["site"]
