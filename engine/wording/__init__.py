"""Numbers and nouns as a reader should see them."""
