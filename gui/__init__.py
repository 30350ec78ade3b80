"""The window. It shows things and collects edits, and does no statistics."""
