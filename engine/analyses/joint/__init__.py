"""The `joint` analysis."""
