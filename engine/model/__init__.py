"""The model language: parse, check, rewrite, lower to a tape."""
