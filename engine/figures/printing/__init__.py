"""Figures for paper: laid out in points so that no text collides, then drawn by matplotlib."""
