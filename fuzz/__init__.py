"""Coverage-guided fuzzing of every parser. See docs/limits.md."""
