"""Closed forms for conjugate priors."""
