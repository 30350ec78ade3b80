"""One file per analysis, and the contract that they share."""
