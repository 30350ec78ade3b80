"""The parts of the custom model: its words, its views, and the help that its editor gives."""
