"""The list of a table's steps, the dialog of each, and the formula bar."""
