"""The checks of a regression against its data, and their remedies."""
