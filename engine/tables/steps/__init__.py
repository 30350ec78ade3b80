"""The steps that reshape a table, each in a module of its own, and the formulas that they use."""
