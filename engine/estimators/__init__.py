"""Classical estimators, which need no prior."""
