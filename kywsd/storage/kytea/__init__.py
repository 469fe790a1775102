"""Reads KyTea's model files, and translates them into our tables."""
