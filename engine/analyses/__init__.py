"""One module or package for each analysis. None imports another."""
