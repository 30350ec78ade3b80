"""Builds the self-contained app and its installers. `scripts/bundle` runs it."""
