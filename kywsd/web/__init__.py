"""The page and JSON endpoints of `kywsd serve`. Needs the `web` extra."""
