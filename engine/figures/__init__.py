"""Figures as plain data, and their rendering for print."""
