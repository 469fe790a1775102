"""KAF, the KYOTO Annotation Format, in which Japanese SemCor is published."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike
from kywsd.formats.words import space_between, stem_and_desinence, with_spaces
from kywsd.formats.xml import read_elements
from kywsd.text.annotation import Annotation, Word

_SYNSET = re.compile(r"\d{8}-[a-z]$")
_LEMMA_ENDINGS = {"V": tuple("うくぐすつぬぶむる"), "G": ("い",)}
"""Those of verbs and adjectives that inflect."""


class _Token(NamedTuple):
    sentence: str
    place: int


class _Term(NamedTuple):
    token_count: int
    lemma: str
    pos: str
    synsets: tuple[str, ...]


_NO_TERM = _Term(1, "", "", ())


def read_kaf(path: PathLike, encoding: str = "utf-8", split_stems: bool = True) -> Iterator[Annotation]:
    """Yield fully cut sentences. Terms have KAF's POS letter at level 1 and their WordNet synsets at level 2.

    A term of several tokens (従業 + 員) is one word, as the synset is the whole's. If they lie apart,
    the first run of them stands for it; if terms overlap, the one that starts first does.
    """
    sentences: defaultdict[str, list[str]] = defaultdict(list)
    origins: dict[str, str] = {}
    tokens: dict[str, _Token | None] = {}
    terms: dict[_Token, _Term] = {}
    for origin, element in read_elements(path, "KAF", ("wf", "term"), encoding):
        if element.tag == "wf":
            sentence, surface = element.get("sent", ""), " ".join((element.text or "").split())
            tokens[element.get("wid", "")] = _Token(sentence, len(sentences[sentence])) if surface else None
            sentences[sentence] += [surface] if surface else []
            origins.setdefault(sentence, origin)
        elif run := _first_run(element, tokens, origin):
            terms.setdefault(run[0], _term(element, len(run)))
    for sentence, surfaces in sentences.items():
        if surfaces:
            starting = [terms.get(_Token(sentence, place), _NO_TERM) for place in range(len(surfaces))]
            yield _annotation(surfaces, starting, split_stems, origins[sentence])


def _annotation(surfaces: list[str], terms: list[_Term], split_stems: bool, origin: str) -> Annotation:
    """`terms` has the term that starts at each token."""
    pieces = [space_between(before, surface) + surface for before, surface in pairwise(["", *surfaces])]
    text, ends = "".join(pieces), list(accumulate(map(len, pieces)))
    words, place = [], 0
    while place < len(surfaces):
        token_count, lemma, pos, synsets = terms[place]
        start, end = ends[place] - len(surfaces[place]), ends[place + token_count - 1]
        word = Word(start, end, ((pos,) if pos else (), synsets))
        inflects = split_stems and lemma.endswith(_LEMMA_ENDINGS.get(pos, ()))
        words += stem_and_desinence(text, word, lemma) if inflects else [word]
        place += token_count
    return Annotation.of_words(text, with_spaces(text, words), origin)


def _first_run(term: Element, tokens: dict[str, _Token | None], origin: str) -> list[_Token]:
    names = [target.get("id", "") for target in term.iterfind("span/target")]
    for name in names:
        if name not in tokens:
            raise InputError(f"the term names a token {name!r} that no earlier <wf> has", origin)
    found = sorted({token for name in names if (token := tokens[name])})
    return [token for at, token in enumerate(found) if token == (found[0].sentence, found[0].place + at)]


def _term(element: Element, token_count: int) -> _Term:
    references = (reference.get("reference", "") for reference in element.iterfind("externalReferences//*"))
    synsets = tuple(dict.fromkeys(filter(_SYNSET.search, references)))
    # In Japanese SemCor what follows the letter tells only whether WordNet has the word.
    return _Term(token_count, element.get("lemma", ""), element.get("pos", "").split(".")[0], synsets)
