"""Models that were written for other programs, recognised and put into our notation."""
