"""Findings written out for other people and other programs."""
