"""Belief networks: causes and symptoms, drawn as nodes and arrows."""
