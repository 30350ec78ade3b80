"""Opening, saving and recovering the project in the window."""
