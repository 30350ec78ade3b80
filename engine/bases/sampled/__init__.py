"""Analyses that write a model for the sampler."""
