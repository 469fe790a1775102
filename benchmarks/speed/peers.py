"""Against other taggers."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import kywsd
from benchmarks import SHARED
from benchmarks.speed.texts import first, genres, mixture, sentences_of, spread
from benchmarks.speed.timing import KYWSD, TAG, Bench, Row, command, in_turns, per_character
from benchmarks.training import Argument

_KYTEA: list[Argument] = [sys.executable, SHARED / "kytea" / "kytea_wheel.py", "run"]
_SINGLE_LENGTH, _SINGLE_COUNT = 40, 200
_SHORT_JOB_ROUNDS = 3
"""A job of a few milliseconds gets so many times the turns."""


def against_kytea(bench: Bench) -> Iterator[Row]:
    import vaporetto

    theirs, converted = bench.reference / "kytea.mod", bench.folder / "converted.mod"
    wheel, rounds = [*_KYTEA, "-model", theirs], min(bench.rounds, 2)
    converting, opening = in_turns([command(*KYWSD, "convert", theirs, converted), command(*wheel)], rounds)
    yield Row("`convert`", "KyTea wheel opening the model", converting.cpu, opening.cpu, "s")

    text = bench.text("mixture", mixture(bench.characters))
    ours, taken = per_character([text.command(*TAG), text.command(*wheel)], rounds)
    yield Row("bundled model, text to text", "KyTea wheel", ours, taken)

    cutter = vaporetto.Vaporetto.create_from_kytea_model(theirs.read_bytes())
    # With less text, cutting it would take no longer than opening the model.
    for characters in 3 * bench.characters, bench.large:
        text = bench.text("mixture", mixture(characters))
        # The wheel would need minutes for it all, so it reads lines from all through it.
        sample = bench.text("sample", text.lines[:: max(1, characters // (2 * bench.characters))])
        rivals = [
            *(text.command(*TAG, "-model", converted), sample.command(*wheel)),
            *(text.command(*TAG, "-model", converted, "-notags"), sample.command(*wheel, "-notags")),
            text.call(partial(map, cutter.tokenize_to_string)),
        ]
        our_tags, their_tags, our_cuts, *their_cuts = per_character(rivals, bench.rounds)
        yield Row(f"KyTea's weights, words and two tags, {text.size}", "KyTea wheel", our_tags, their_tags)
        for peer, taken in zip(("KyTea wheel", "Vaporetto"), their_cuts, strict=True):
            yield Row(f"KyTea's weights, words only, {text.size}", peer, our_cuts, taken)


def _our_tokens(lines: list[str]) -> Iterator[object]:
    return ([(t.surface, t.pos, t.sense) for t in sentence] for sentence in kywsd.tag_many(lines))


def _mecab_tokens(mecab: Any, lines: list[str]) -> Iterator[object]:
    return ([(word.surface, word.feature.pos1) for word in mecab(line)] for line in lines)


def by_genre(bench: Bench) -> Iterator[Row]:
    """One sentence, a thousand sentences, and a large text."""
    import fugashi
    from janome.tokenizer import Tokenizer

    mecab, janome, rounds = fugashi.Tagger(), Tokenizer(), bench.rounds * _SHORT_JOB_ROUNDS
    for genre, lines in genres().items():
        large = bench.text("large", first(lines, bench.characters))
        sentences = sentences_of(large.lines)

        nearest = sorted(sentences, key=lambda sentence: abs(len(sentence) - _SINGLE_LENGTH))
        singles = bench.text("singles", nearest[:_SINGLE_COUNT])
        rivals = [
            singles.call(partial(map, work)) for work in (kywsd.tag, lambda s: list(janome.tokenize(s)))
        ]
        ours, theirs = (
            ns * singles.characters / len(singles.lines) / 1e3 for ns in per_character(rivals, rounds)
        )
        yield Row(
            f"{genre}: `tag`, one sentence of {_SINGLE_LENGTH} characters", "Janome", ours, theirs, "µs"
        )

        some = bench.text("some", spread(sentences, 1000))
        ours, theirs = per_character(
            [some.call(_our_tokens), some.call(partial(_mecab_tokens, mecab))], rounds
        )
        yield Row(f"{genre}: `tag_many`, reading tokens, 1,000 sentences", "fugashi's words", ours, theirs)

        ours, theirs = per_character(
            [large.command(*TAG), large.call(partial(map, mecab.parse))], bench.rounds
        )
        yield Row(
            f"{genre}: text to text, {large.characters / 1e6:.1f}M characters",
            "fugashi `parse`",
            ours,
            theirs,
        )


def reading_tokens(bench: Bench) -> Iterator[Row]:
    import fugashi
    import sudachipy

    sudachi = sudachipy.Dictionary().tokenizer()

    def sudachi_tokens(lines: list[str]) -> Iterator[object]:
        return ([(m.surface(), m.part_of_speech()) for m in sudachi.tokenize(line)] for line in lines)

    # Sudachi refuses long lines.
    text = bench.text(
        "short", [line for line in sentences_of(mixture(bench.characters // 2)) if len(line) < 1000]
    )
    rivals = _our_tokens, partial(_mecab_tokens, fugashi.Tagger()), sudachi_tokens
    ours, *theirs = per_character([text.call(work) for work in rivals], bench.rounds)
    for peer, taken in zip(("fugashi's words", "SudachiPy"), theirs, strict=True):
        yield Row("`tag_many`, reading tokens, large input", peer, ours, taken)
