"""Where the bundled model's time goes."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import kywsd
from benchmarks.speed.texts import mixture
from benchmarks.speed.timing import Bench
from kywsd.engine.analysis import Analysis
from kywsd.engine.model import Model
from kywsd.formats.kytea_writers import FullWriter
from kywsd.formats.writer import Style
from kywsd.tagger.streaming import in_batches
from kywsd.text.batch import Batch


def stages(bench: Bench) -> dict[str, float]:
    """CPU nanoseconds a character."""
    model, text = kywsd.load().model, bench.text("mixture", mixture(bench.characters))
    rounds = [_seconds(model, text.lines) for _ in range(bench.rounds)]
    return {stage: min(seconds[stage] for seconds in rounds) * 1e9 / text.characters for stage in rounds[0]}


def _seconds(model: Model, lines: list[str]) -> dict[str, float]:
    totals, writer = defaultdict[str, float](float), FullWriter(Style())

    def timed(stage: str, work: Callable[..., Any], *arguments: Any) -> Any:
        start, result = time.process_time(), work(*arguments)
        totals[stage] += time.process_time() - start
        return result

    for batch in in_batches(lines):
        analysis = timed("cuts", Analysis, model, Batch.of(batch))
        timed("POS", analysis.decision, 0)
        timed("senses", analysis.decision, 1)
        timed("writing", writer.sections, timed("stems", analysis.tagged))
    return totals
