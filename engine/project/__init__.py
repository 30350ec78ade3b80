"""The document and its files."""
