"""The page's proofreader. It always uses the bundled models, whichever one is being served."""

from __future__ import annotations

from typing import Any

from kywsd.workflows.variants.model import bundled_variants


def spelling_advice(text: str) -> dict[str, Any]:
    findings, mixtures = bundled_variants().proofread(text)
    return {
        "findings": [finding._asdict() for finding in findings],
        "mixtures": [{"uses": [use._asdict() for use in uses], "grade": grade} for uses, grade in mixtures],
    }
