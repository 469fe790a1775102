"""How often a string is taken for another: python -m benchmarks.hashes

Full keys should never be mistaken. Their top bits alone show whether they collide as random numbers would.
"""

from __future__ import annotations

import numpy as np

import kywsd
from benchmarks.lossless import corpora
from kywsd.engine.hashing import SpanHasher, distinct, scramble
from kywsd.formats.lines import read_lines
from kywsd.text.alphabet import CODE_MASK, standard_alphabet
from kywsd.text.arrays import Array

_KANJI = [*range(0x4E00, 0x9FA6), *range(0x3400, 0x4DB6), *range(0x20000, 0x2A6D7)]


def thue_morse(letters: str, length: int) -> str:
    return "".join(letters[place.bit_count() % 2] for place in range(length))


def colliding_words() -> tuple[str, str]:
    """Of 128 characters. The pattern cancels 35 bits of a key, and two kanji that agree in 29 the rest."""
    kanji = "".join(map(chr, _KANJI))
    terms = scramble(standard_alphabet().symbols_of(kanji)) & np.uint64((1 << 29) - 1)
    order = terms.argsort(kind="stable")
    first = np.flatnonzero(np.diff(terms[order]) == 0)[0]
    letters = kanji[order[first]] + kanji[order[first + 1]]
    return thue_morse(letters, 128), thue_morse(letters[::-1], 128)


def _report(name: str, known: Array, unknown: Array) -> None:
    for bits in 64, 40, 32:
        table, tried = (np.sort(keys >> np.uint64(64 - bits)) for keys in (known, unknown))
        mistaken = (table.take(table.searchsorted(tried), mode="clip") == tried).sum()
        expected = len(known) * len(unknown) / 2**bits
        print(
            f"{len(unknown):,} {name} against {len(known):,}, {bits} bits: {mistaken}; expect {expected:.3g}"
        )


def main() -> None:
    model = kywsd.load().model
    index = model.vocabulary.index
    generator = np.random.default_rng(1)
    kanji = model.alphabet.symbols_of("".join(map(chr, _KANJI[:20_000])))
    invented = [SpanHasher(generator.choice(kanji, 10**6)).ngrams(6)[5, :-5].copy() for _ in range(10)]
    _report("invented words", index.keys[index.used_rows()], np.concatenate(invented))

    # Three characters fit one integer, which tells exactly which trigrams differ.
    path = next(path for path in corpora() if "wikinews" in path.name)
    symbols = model.alphabet.symbols_of("".join(line for _, line in read_lines(path))[:5_000_000])
    codes = (symbols & CODE_MASK).astype(np.int64)
    _, firsts = np.unique(codes[:-2] << 42 | codes[1:-1] << 21 | codes[2:], return_index=True)
    keys = generator.permutation(SpanHasher(symbols).spans(firsts, firsts + 3))
    print(f"{len(keys):,} distinct trigrams of news have {len(distinct(keys)):,} distinct keys")
    _report("of them", keys[::2], keys[1::2])


if __name__ == "__main__":
    main()
