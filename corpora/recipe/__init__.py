"""The steps that build the bundled model from a data folder."""
