"""The `effect` analysis."""
