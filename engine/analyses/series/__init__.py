"""The parts of the change point analysis: its inputs, its verdict and its tabs."""
