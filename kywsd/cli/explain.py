"""`kywsd explain`: the features behind a cut or a tag."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import groupby

from kywsd.cli.flags import (
    DELIMITER_FLAGS,
    ENCODE_FLAG,
    MODEL_FLAG,
    USERDICT_FLAG,
    Arguments,
    Flag,
    delimiters_of,
    one_of,
    parse_flags,
    refuse_overwriting,
    whole_number,
)
from kywsd.cli.models import load_model, model_files
from kywsd.cli.streams import open_input
from kywsd.cli.tables import table
from kywsd.errors import UsageError
from kywsd.formats.corpus import parse_lines
from kywsd.formats.lines import read_text, split_lines
from kywsd.tagger.tagger import Tagger
from kywsd.workflows.explanation import CAUSES, Explainer, Explanation
from kywsd.workflows.explanation_alpha import strongest_features

USAGE = """
usage: kywsd explain [flags] TEXT [WORD]
       kywsd explain -alpha WORD [TEXT | -pool F]
Show the candidates for WORD's sense (with no WORD, for every word that has a choice), and the features that
add up to their scores. A WORD with a bar in it, such as '外国|人', asks about that gap.
"""
FLAGS = [
    MODEL_FLAG,
    Flag("-level", "N", "the level of tags, from 1 (default: the senses)", None, whole_number(1)),
    Flag("-gap", "N", "explain the gap after N characters; repeatable", None, whole_number(1), repeats=True),
    Flag("-cuts", "", "explain the gaps in and around WORD; with no WORD, all gaps"),
    Flag("-alpha", "WORD", "list the word's strongest features for each sense, as normalised α"),
    Flag("-pool", "F", "for -alpha: raw text in which to find the features; - for standard input"),
    Flag("-top", "N", "features to show; 0 for all", 8, whole_number()),
    Flag("-tagmax", "N", "candidates to show; 0 for all", 3, whole_number()),
    Flag("-json", "", "print JSON Lines, with every candidate and feature"),
    Flag("-in", "X", "TEXT's format: raw, tok, full or part", "raw", one_of("raw", "tok", "full", "part")),
    USERDICT_FLAG,
    ENCODE_FLAG,
    *DELIMITER_FLAGS,
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS, positional=2)
    if arguments.pool and (not arguments.alpha or arguments.positional):
        raise UsageError("-pool goes with -alpha WORD, in place of TEXT")
    if not arguments.pool and not any(arguments.positional[:1]):
        raise UsageError("give some text, as in: kywsd explain 声を聞く 声")
    refuse_overwriting(None, [0 if arguments.pool == "-" else arguments.pool, *model_files(arguments)])
    tagger = Tagger(load_model(arguments))
    level = None if arguments.level is None else arguments.level - 1
    if arguments.alpha:
        _print_alphas(tagger, arguments, level)
        return
    for number, explanation in enumerate(_explanations(tagger, arguments, level)):
        if arguments.json:
            print(json.dumps(explanation.as_dict(), ensure_ascii=False))
        else:
            print("\n" * bool(number) + _shown(explanation, arguments.tagmax, arguments.top))


def _explanations(tagger: Tagger, arguments: Arguments, level: int | None) -> Iterator[Explanation]:
    line, word = [*arguments.positional, ""][:2]
    if (form := getattr(arguments, "in")) == "raw":
        explainer = Explainer(tagger, line)
    else:
        explainer = Explainer(tagger, next(parse_lines([("TEXT", line)], form, delimiters_of(arguments))))
    text, gaps = explainer.text, set(arguments.gap)
    parts = [word] if word in text else word.split("|")
    word = "".join(parts)
    if word not in text:
        raise UsageError(f"{word!r} is not in the text")
    starts = [n for n in range(len(text)) if word and text.startswith(word, n)]
    gaps |= {start + len("".join(parts[:n])) for start in starts for n in range(1, len(parts))}
    if arguments.cuts or (not tagger.model.levels and not gaps):
        near = {start + n for start in starts for n in range(len(word) + 1)}
        gaps |= {gap for gap in range(1, len(text)) if gap in near or not word}
    if gaps or arguments.cuts:
        yield from map(explainer.cut, sorted(gaps))
    elif word:
        yield from (explainer.tag(start, level) for start in starts)
    else:
        every = [explainer.tag(start, level) for start in explainer.analysis.starts[:-1].tolist()]
        yield from [one for one in every if len(one.candidates) > 1] or every


def _shown(explanation: Explanation, most_candidates: int, most_features: int) -> str:
    text, start, end, level, answer, cause, candidates, features = explanation
    context = f"{text[max(0, start - 12) : start]}【{text[start:end] or '|'}】{text[end : end + 12]}"
    place = f"gap {start}" if level is None else f"level {level + 1}"
    lines = [f"{context}  {place}: {answer}", f"{cause}: {CAUSES[cause]}"]
    shown = candidates[: most_candidates or None]
    if shown:
        rows = [[c.tag, f"{c.confidence:.3f}", c.gloss or ""] for c in shown]
        lines += ["", table(rows, "<><", "  ")]
    if len(shown) < len(candidates):
        lines.append(f"  and {len(candidates) - len(shown)} more")
    if features:
        kept = features[: most_features or None]
        terms = [(feature.name, list(feature.weights)) for feature in kept]
        if rest := [feature.weights for feature in features[len(kept) :]]:
            terms.append((f"{len(rest)} more", [sum(column) for column in zip(*rest, strict=True)]))
        terms.append(("= score", [candidate.score for candidate in shown]))
        rows = [[*(f"{weight:+.2f}" for weight in weights[: len(shown)]), name] for name, weights in terms]
        lines += ["", table([[*(c.tag for c in shown), "feature"], *rows], ">" * len(shown) + "<", "  ")]
    return "\n".join(lines)


def _print_alphas(tagger: Tagger, arguments: Arguments, level: int | None) -> None:
    def pool() -> Iterator[str]:
        with open_input(arguments.pool) as (stream, name):
            for lines in split_lines(
                read_text(stream, name, arguments.encode or tagger.model.encoding), name
            ):
                yield from (line for _, line in lines)

    lines = pool() if arguments.pool else arguments.positional
    clues = strongest_features(tagger, arguments.alpha, lines, arguments.top, level)
    if arguments.json:
        for clue in clues:
            print(json.dumps(clue._asdict(), ensure_ascii=False))
        return
    if not clues:
        print(f"no feature of {arguments.alpha} in this text has a weight")
    for (sense, gloss), own in groupby(clues, lambda clue: (clue.sense, clue.gloss)):
        print(f"{sense}  {gloss or ''}".rstrip())
        print(table([[f"{c.alpha:.3f}", f"{c.occurrences}×", c.feature] for c in own], ">><", "  "))
