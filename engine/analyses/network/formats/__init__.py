"""The files in which other programs keep networks."""
