"""Model files: ours, and KyTea's."""
