"""The `compare` analysis."""
