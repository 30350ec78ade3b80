"""The `ranking` analysis."""
