"""The departures that kinds of observation declare. Each module has a cheap test, and a remedy."""
