"""The `tracking` analysis."""
