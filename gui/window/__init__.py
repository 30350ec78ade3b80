"""The main window: its frame, its commands and the state that they share."""
