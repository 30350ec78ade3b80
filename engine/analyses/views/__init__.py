"""Views and sentences that several analyses share."""
