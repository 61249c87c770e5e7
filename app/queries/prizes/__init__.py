"""Who wins or is owed what."""
