"""Measurements, each against a peer in the same run."""

import os
from pathlib import Path

SHARED = Path(os.environ.get("KYWSD_SHARED", Path(__file__).resolve().parents[2] / "shared")).resolve()
"""The corpora and yardsticks, which are not in this repository."""
