"""The `regression` analysis."""
