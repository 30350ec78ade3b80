"""What the parts of the window share: the workspace, its results, commands and background jobs."""
