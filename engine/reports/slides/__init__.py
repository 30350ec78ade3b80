"""Findings as PowerPoint slides. Lengths in this package are in points."""
