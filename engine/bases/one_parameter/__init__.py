"""Analyses that update a belief about one number."""
