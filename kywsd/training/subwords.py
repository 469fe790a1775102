"""Trains the model that guesses an unknown word's tag, usually its reading, piece by piece."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from kywsd.engine.subword import EDGE, SubwordModel
from kywsd.text.arrays import ranges

Pair = tuple[str, str]
"""Normalised text, and its tag."""
_SMOOTHINGS = np.geomspace(1e-4, 100, 61)


def train_subwords(listed: Iterable[Pair], words: Iterable[Pair], order: int) -> SubwordModel | None:
    """None if no word can be split into listed pieces."""
    pieces: defaultdict[str, list[str]] = defaultdict(list)
    for piece, tag_piece in dict.fromkeys(listed):
        pieces[piece].append(tag_piece)
    longest = max(map(len, pieces), default=0)
    uses, tags = Counter[Pair](), []
    for word, tag in dict.fromkeys(words):
        if split := _split(word, tag, pieces, longest):
            uses.update(split)
            tags.append(tag)
    return (
        SubwordModel.of(_weighted(pieces, uses, tags), order, *_language_model(tags, order)) if tags else None
    )


def _split(word: str, tag: str, pieces: dict[str, list[str]], longest: int) -> tuple[Pair, ...]:
    """The first way to cover both with listed pairs, preferring long pieces; empty if there is none."""
    by_end: list[dict[int, tuple[Pair, ...]]] = [{0: ()}]
    for end in range(1, len(word) + 1):
        by_end.append({})
        for start in range(max(0, end - longest), end):
            for covered, split in by_end[start].items():
                for tag_piece in pieces.get(word[start:end], ()):
                    if tag.startswith(tag_piece, covered):
                        by_end[end].setdefault(
                            covered + len(tag_piece), (*split, (word[start:end], tag_piece))
                        )
    return by_end[-1].get(len(tag), ())


def _weighted(
    pieces: dict[str, list[str]], uses: Counter[Pair], tags: list[str]
) -> dict[str, list[tuple[str, float]]]:
    """Each piece's log probability given its tag piece, less where that often occurs by chance."""
    listings = Counter(tag_piece for tag_pieces in pieces.values() for tag_piece in tag_pieces)
    totals = Counter[str]()
    for (_, tag_piece), count in uses.items():
        totals[tag_piece] += count
    lengths = sorted(set(map(len, totals)))
    substrings = (tag[i : i + n] for tag in tags for n in lengths for i in range(len(tag) - n + 1))
    occurrences = Counter(filter(totals.__contains__, substrings))
    smoothing = _likeliest_smoothing(
        list(uses.values()), list(totals.values()), [listings[t] for t in totals]
    )

    def weight(piece: str, tag_piece: str) -> float:
        total = totals[tag_piece]
        share = (uses[piece, tag_piece] + smoothing) / (total + smoothing * listings[tag_piece])
        return math.log(share * total / occurrences[tag_piece] if total else share)

    return {piece: [(tag, weight(piece, tag)) for tag in tag_pieces] for piece, tag_pieces in pieces.items()}


def _likeliest_smoothing(counts: list[int], totals: list[int], widths: list[int]) -> float:
    """The concentration that maximises the Dirichlet-multinomial likelihood."""
    within, overall = (
        ranges(np.zeros(len(values), np.intp), np.array(values)) for values in (counts, totals)
    )
    spread = np.array(widths).take(overall.owners)
    likelihoods = [
        np.log(within.items + a).sum() - np.log(overall.items + a * spread).sum() for a in _SMOOTHINGS
    ]
    best = int(np.argmax(likelihoods))
    return 1.0 if best == len(_SMOOTHINGS) - 1 else float(_SMOOTHINGS[best])


def _language_model(tags: list[str], order: int) -> tuple[dict[str, float], dict[str, float]]:
    """Kneser-Ney: the log probabilities of n-grams, and the back-off weights of their contexts."""
    padded = (EDGE * (order - 1) + tag for tag in tags)
    counts = Counter(tag[start : start + order] for tag in padded for start in range(len(tag) - order + 1))
    log_probabilities, backoffs = dict[str, float](), dict[str, float]()
    for _ in range(order):
        frequencies, totals, kinds = Counter(counts.values()), Counter[str](), Counter[str]()
        once, twice = frequencies[1], frequencies[2]
        discount = once / (once + 2 * twice) if once and twice else 0.5
        for ngram, count in counts.items():
            totals[ngram[:-1]] += count
            kinds[ngram[:-1]] += 1
        log_probabilities |= {
            ngram: math.log((n - discount) / totals[ngram[:-1]]) for ngram, n in counts.items()
        }
        backoffs |= {context: math.log(discount * kinds[context] / n) for context, n in totals.items()}
        counts = Counter(ngram[1:] for ngram in counts)
    return log_probabilities, backoffs
