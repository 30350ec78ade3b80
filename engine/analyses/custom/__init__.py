"""The `custom` analysis."""
