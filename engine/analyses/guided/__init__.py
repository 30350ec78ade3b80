"""What regression, survival, clusters and effect share: each writes a model for the sampler."""
