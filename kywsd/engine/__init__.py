"""Hashing, features, weight tables and the classifiers that run on them."""
