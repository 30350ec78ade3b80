"""The kinds of observation: their roles, words, reading, likelihood and model lines."""
