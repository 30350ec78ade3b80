"""One change of level in a series."""
