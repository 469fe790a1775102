"""The labels and the recipe behind the bundled model."""
