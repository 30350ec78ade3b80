"""The `clusters` analysis."""
