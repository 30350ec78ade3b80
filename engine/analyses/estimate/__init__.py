"""What does it add up to? Guesses, links and formulas, carried through to a result."""
