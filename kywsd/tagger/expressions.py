"""The bundled list of whole expressions, which is opened when first needed."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from kywsd.storage.model_file import read_expression_finder

if TYPE_CHECKING:
    from kywsd.engine.analysis import Analysis
    from kywsd.text.tagged import ExpressionSpans

bundled_finder = cache(read_expression_finder)


def find_expressions(analysis: Analysis) -> ExpressionSpans:
    return bundled_finder().find(analysis)
