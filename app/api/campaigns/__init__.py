"""The campaign API, under /v1."""
