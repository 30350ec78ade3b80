"""The `changepoint` analysis."""
