"""Everything that Priorwise computes. Nothing here imports Qt."""

VERSION = "0.2.0"
