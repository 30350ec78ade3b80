"""The `hypotheses` analysis."""
