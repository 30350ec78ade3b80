"""What several analyses extend."""
