"""A recipe's `[inputs]`: named numbers, guesses, links and formulas. Estimates and payoffs use them."""
