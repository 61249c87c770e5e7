"""What is kept of imports, uploads and mappings."""
