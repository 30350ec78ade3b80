"""The kinds of input that an analysis can ask for. The window has one editor for each."""
