"""Exact inference and learning in discrete Bayesian networks."""
