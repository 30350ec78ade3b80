"""Draws figures live."""
