"""The names of the tabs that several analyses have. Naming a tab does not load what draws it."""

HISTORY = "History"
EVIDENCE = "Evidence"
TRACES = "Traces"
PREDICTION = "Prediction"
SENSITIVITY = "Sensitivity"
DECIDE = "Decide"
MORE_DATA = "More data"
FIT = "Fit to data"
COMPARE = "Compare models"
PRIORS = "Priors"
ESTIMATES = "Table"
DIAGNOSTICS = "Diagnostics"
WATCH = "Watch it sample"

# These follow an analysis's own tabs, the most used first.
SHARED = (DECIDE, MORE_DATA, FIT, SENSITIVITY, EVIDENCE, ESTIMATES, PRIORS, COMPARE, TRACES, DIAGNOSTICS, WATCH)
