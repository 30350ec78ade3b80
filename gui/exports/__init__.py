"""Takes findings out of the window: to the clipboard, to picture files and to reports."""
