"""Numerical integration."""
