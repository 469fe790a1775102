"""Japanese words, parts of speech and dictionary senses."""

__version__ = "0.1.0"
