"""The `categories` analysis."""
