"""What the analyses of a series share: reading it, its calendar, and presenting what the model found in it."""
