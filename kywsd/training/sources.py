"""The files to train on, and reading them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kywsd.engine.lexicon import Note
from kywsd.engine.phraser import Phraser
from kywsd.errors import InputError, UsageError
from kywsd.formats.corpus import read_corpus
from kywsd.formats.delimiters import Delimiters
from kywsd.formats.dictionary import read_dictionary
from kywsd.formats.glosses import GlossSource, read_glosses, warn_if_unused
from kywsd.formats.jmdict import Entry, read_jmdict
from kywsd.formats.lines import PathLike, open_bytes
from kywsd.formats.senseval import read_senseval
from kywsd.formats.tatoeba import read_examples, read_tatoeba
from kywsd.text.annotation import Annotation
from kywsd.text.strings import Records, StringPool
from kywsd.training.annotated import Annotated, Collector
from kywsd.training.cuts import Excerpts
from kywsd.training.feature_reader import read_feature_files
from kywsd.training.jmdict_words import jmdict_words, sense_note
from kywsd.training.phrasing import load_phraser
from kywsd.training.progress import Progress

CORPUS_KINDS = ("full", "part", "tok", "conf", "conllu", "kaf", "senseval", "jsonl", "examples", "tatoeba")
MAX_DICTIONARIES = 8


@dataclass
class Sources:
    corpora: list[tuple[str, PathLike]] = field(default_factory=list)
    """(one of CORPUS_KINDS, path), in the order to read them."""
    dictionaries: list[PathLike] = field(default_factory=list)
    subwords: list[PathLike] = field(default_factory=list)
    features: list[PathLike] = field(default_factory=list)
    glosses: list[GlossSource] = field(default_factory=list)
    jmdict: PathLike | None = None
    thesaurus: PathLike | None = None
    senseval_key: PathLike | None = None
    tatoeba_sentences: PathLike | None = None
    encoding: str = "utf-8"
    delimiters: Delimiters = Delimiters()  # noqa: RUF009
    read: list[dict[str, Any]] = field(default_factory=list, init=False)
    """What each file held, for the model's card."""

    def paths(self) -> list[PathLike]:
        lists = [path for _, path in self.corpora] + self.dictionaries + self.subwords + self.features
        single = (self.jmdict, self.thesaurus, self.senseval_key, self.tatoeba_sentences)
        tables = [source for source in self.glosses if not isinstance(source, Mapping)]
        return [*lists, *tables, *filter(None, single)]

    def check(self) -> None:
        """Fail before a long job rather than in the middle of it."""
        kinds = {kind for kind, _ in self.corpora}
        if not kinds and not self.features:
            raise UsageError("name a corpus to train on, with -full, -part, -tok or the like; see -help")
        if len(self.dictionaries) + bool(self.jmdict) > MAX_DICTIONARIES:
            raise UsageError(
                f"at most {MAX_DICTIONARIES} dictionaries can be told apart; join some in one file"
            )
        if kinds & {"examples", "tatoeba"} and not self.jmdict:
            raise UsageError("-examples and -tatoeba number JMdict's senses, so they need -jmdict")
        if ("tatoeba" in kinds) != bool(self.tatoeba_sentences):
            raise UsageError("-tatoeba names the index and -tatoeba-sentences the sentences; give both")
        if self.senseval_key and "senseval" not in kinds:
            raise UsageError("-senseval-key holds the answers to a -senseval file; give both")
        for path in self.paths():
            # Opening a pipe and closing it again would end it.
            if os.path.isdir(path) or not os.path.exists(path):
                with open_bytes(path):
                    pass

    def load(self, dictn: int, progress: Progress) -> tuple[Annotated, Annotated, Excerpts]:
        """The corpora, the dictionaries, and which lines of the corpora are from feature files."""
        corpus, listed = Collector(), Collector()
        excerpts = read_feature_files(self.features, self.encoding, dictn, corpus, listed)
        for path in self.features:
            self._record(path, "feat")
        for kind, path in self.corpora:
            sentences, words = corpus.add(progress.each(self._sentences(kind, path), path, " sentences"))
            self._record(path, kind, sentences=sentences, words=words)
        if not corpus.texts:
            raise InputError("the corpora are empty, so there is nothing to train on")
        for number, path in enumerate(self.dictionaries):
            entries = progress.each(read_dictionary(path, self.encoding, self.delimiters), path, " entries")
            self._record(path, "dict", entries=listed.add(entries, 1 << number)[0])
        if self.jmdict:
            listed.add(
                progress.each(jmdict_words(self._entries), self.jmdict, " senses"),
                1 << len(self.dictionaries),
            )
            self._record(self.jmdict, "jmdict", entries=len(self._entries))
        return Annotated(corpus), Annotated(listed), excerpts

    def load_subwords(self) -> Annotated:
        pieces = Collector()
        for path in self.subwords:
            self._record(
                path, "subword", entries=pieces.add(read_dictionary(path, self.encoding, self.delimiters))[0]
            )
        return Annotated(pieces)

    def load_phraser(self) -> Phraser:
        if self.thesaurus:
            self._record(self.thesaurus, "thesaurus")
        return load_phraser(self.thesaurus, self.encoding)

    def notes(self, tags: StringPool) -> Records | None:
        """One's own gloss overrides JMdict's."""
        if not self.jmdict and not self.glosses:
            return None
        senses = ((entry, sense) for entry in self._entries for sense in entry.senses)
        notes = {sense.id: sense_note(entry, sense) for entry, sense in senses if sense.id in tags.numbers}
        for source in self.glosses:
            glosses = read_glosses(source, self.encoding)
            warn_if_unused(glosses, tags.numbers)
            if not isinstance(source, Mapping):
                self._record(source, "glosses", entries=len(glosses))
            notes |= {
                tag: Note(gloss, notes[tag].readings if tag in notes else {})
                for tag, gloss in glosses.items()
            }
        return Records.of([notes[tag].record() if tag in notes else "" for tag in tags.tolist()])

    @cached_property
    def _entries(self) -> list[Entry]:
        return list(read_jmdict(self.jmdict)) if self.jmdict else []

    def _sentences(self, kind: str, path: PathLike) -> Iterable[Annotation]:
        if kind == "examples":
            return read_examples(path, self._entries, self.encoding)
        if kind == "tatoeba" and self.tatoeba_sentences:
            return read_tatoeba(path, self.tatoeba_sentences, self._entries, self.encoding)
        if kind == "senseval":
            return read_senseval(path, self.senseval_key, self.encoding)
        return read_corpus(path, kind, self.encoding, self.delimiters)

    def _record(self, path: PathLike, kind: str, **counts: int) -> None:
        """Only the file's name, as a model is passed on and its folders are private."""
        self.read.append({"file": os.path.basename(path), "format": kind, **counts})
