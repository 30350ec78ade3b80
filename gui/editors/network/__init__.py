"""The parts of the editors of a belief network."""
