"""Brings tables in and shows them."""
