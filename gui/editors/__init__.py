"""One editor for each kind of input, in a module named after the kind."""
