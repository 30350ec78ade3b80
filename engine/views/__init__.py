"""Tabs and plots that several analyses share."""
