"""The campaign form. Each section has a module here, and a template of the same name."""
