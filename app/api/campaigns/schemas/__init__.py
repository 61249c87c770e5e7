"""The wire shapes of the campaign API. Field names here are those on the wire."""
