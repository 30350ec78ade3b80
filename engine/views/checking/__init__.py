"""The tabs that every sampled model gets: Fit to data, Sensitivity and Compare models."""
