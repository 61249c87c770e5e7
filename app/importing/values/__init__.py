"""From a cell's text to a number or a time."""
