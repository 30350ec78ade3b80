"""Waits whose risk changes as they go on, some of which may not be over."""
