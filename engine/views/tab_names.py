"""The names of the tabs that several analyses have. Naming a tab does not load what draws it."""

HISTORY = "History"
EVIDENCE = "Evidence"
TRACES = "Traces"
PREDICTION = "Prediction"
SENSITIVITY = "Sensitivity"
