"""The one language of models, payoffs and priors."""
