"""The parts of the ranking analysis: its inputs, its standings and its tabs."""
