"""The tabs and values that every sampled model gets: its fit to the data, its sensitivity and its comparison."""
