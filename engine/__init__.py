"""Everything that Priorwise computes. Nothing here imports Qt."""

VERSION = "0.1.0"
