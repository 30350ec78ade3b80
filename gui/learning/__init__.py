"""What teaches the app: the welcome, the tour and the help pages."""
