"""What the draws of a finished run say about the model itself."""
