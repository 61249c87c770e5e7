"""Members' and staff's names, as format 2 compares them."""


def migrate_names() -> None:
    """Both formats compare names alike."""
