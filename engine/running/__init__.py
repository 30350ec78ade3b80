"""Takes a recipe through check, fit and present: at once for a command, or edit by edit for the window."""
