import pytest

from app.errors import SetupError
from app.settings import settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rate_limit", "fast"),
        ("console_resets", "maybe"),
        ("public_url", "laurel.example.com"),
        ("public_url", "https://example.com/laurel"),
        ("trusted_proxies", "1"),
        ("log_level", "loud"),
    ],
)
def test_a_bad_setting_is_named_with_its_value(configure, name, value):
    configure(**{name: value})
    with pytest.raises(SetupError, match=f"LAUREL_{name.upper()} is '{value}'"):
        settings()
