"""Making and adapting models."""
