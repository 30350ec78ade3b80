"""What is known about one quantity."""
