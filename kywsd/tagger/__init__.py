"""The tagger that users hold, and the views that it returns."""
