"""Every format and subcommand that reads text, against plain tagging. Tags do not count as characters."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Iterator

import kywsd
from benchmarks.speed.texts import mixture, sentences_of, spread
from benchmarks.speed.timing import KYWSD, PLAIN, TAG, Bench, Reading, Row, Text, command, in_turns
from benchmarks.training import Argument
from kywsd.cli.tag import WRITERS

_INPUT_FORMATS = ("tok", "full", "part", "conf")
_ENTRIES = 100_000
_PARAPHRASES = "意見\t声\t1380440-3\n尋ねる\t聞く\t1591110-3\n場所\t所\t1343100-1\n"


def formats(bench: Bench) -> Iterator[Row]:
    text = bench.text("mixture", mixture(bench.characters // 2))
    others = [form for form in WRITERS if form not in ("full", "prob")]  # The default, and a second name.
    readings = {f"`-out {form}`": text.command(*TAG, "-out", form) for form in others}
    readings |= {
        f"`-in {form}`": _tagged_reading(bench, text, form, *TAG, "-in", form) for form in _INPUT_FORMATS
    }
    dictionary = bench.file("user.dict", "".join(f"{word}/名詞\n" for word in _user_words(text)))
    readings["`-whole`"] = text.command(*TAG, "-whole")
    readings[f"`-userdict`, {_ENTRIES:,} entries"] = listed = text.command(*TAG, "-userdict", dictionary)
    yield from bench.against_plain(text, readings)
    opening, plain = in_turns([listed.start_up, command(*TAG)], bench.rounds)
    yield Row(f"start-up with those {_ENTRIES:,} entries", PLAIN, opening.cpu * 1e3, plain.cpu * 1e3, "ms")


def subcommands(bench: Bench) -> Iterator[Row]:
    text = bench.text("mixture", mixture(bench.characters // 2))
    gold = bench.text("gold", spread(text.lines, len(text.lines) // 5))
    table, adapted = bench.file("paraphrases.tsv", _PARAPHRASES), bench.folder / "adapted.mod"
    readings = {
        "`active`": text.command(*KYWSD, "active"),
        "`augment`": text.command(*KYWSD, "augment", "-quiet", "-paraphrases", table),
        "`variants suggest`": text.command(*KYWSD, "variants", "suggest"),
        "`eval`, every word labelled": _tagged_reading(bench, gold, "full", *KYWSD, "eval", "/dev/stdin"),
        "`eval`, one word a sentence": _label_reading(bench, gold, *KYWSD, "eval", "-jsonl", "/dev/stdin"),
        "`adapt`, one word a sentence": _label_reading(
            bench, gold, *KYWSD, "adapt", "-jsonl", "/dev/stdin", "-model", adapted
        ),
    }
    return bench.against_plain(text, readings)


def ambiguous_words(lines: list[str]) -> Iterator[tuple[str, kywsd.Token]]:
    """Each sentence with its first word that has several senses, if it has one."""
    for sentence in kywsd.tag_many(sentences_of(lines), whole=True):
        if token := next((token for token in sentence if token.sense and len(token.candidates) > 1), None):
            yield sentence.text, token


def _tagged_reading(bench: Bench, text: Text, form: str, *words: Argument) -> Reading:
    def tagged(source: Argument, name: str) -> Argument:
        subprocess.run([*TAG, "-out", form, "-tagmax", "1", source, bench.folder / name], check=True)
        return bench.folder / name

    opening = tagged(bench.file("line", "声を聞く\n"), f"line.{form}")
    source = tagged(text.path, f"{text.path.name}.{form}")
    return Reading(command(*words, source=source), text.characters, command(*words, source=opening))


def _label_reading(bench: Bench, text: Text, *words: Argument) -> Reading:
    """Every tenth label goes against the model, so that there is something to learn."""
    rows = [
        {"text": line, "start": word.start, "end": word.end, "sense": word.candidates[number % 10 == 0].tag}
        for number, (line, word) in enumerate(ambiguous_words(text.lines))
    ]
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rows]
    source, opening = bench.file("labels", "".join(lines)), bench.file("label", lines[0])
    characters = sum(len(str(row["text"])) + 1 for row in rows)
    return Reading(command(*words, source=source), characters, command(*words, source=opening))


def _user_words(text: Text) -> list[str]:
    """The text's own longer nouns, so that entries are found; then codes that it lacks."""
    tokens = (token for sentence in kywsd.tag_many(text.lines) for token in sentence)
    nouns = {t.surface for t in tokens if (t.pos or "").startswith("名詞") and len(t.surface) > 2}
    found = sorted(filter(str.isalpha, nouns))[:_ENTRIES]
    return found + [f"型番A-{number:05}号" for number in range(_ENTRIES - len(found))]
