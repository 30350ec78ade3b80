"""Typed columns, read from files and pasted text."""
