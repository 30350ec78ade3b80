"""Rows that vary more than a Poisson or binomial allows."""
