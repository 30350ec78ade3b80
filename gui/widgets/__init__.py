"""Small controls that know nothing of analyses."""
