"""The parts of the `compare` analysis."""
