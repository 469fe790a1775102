"""The library's other calls, the server and the integrations, against plain tagging."""

from __future__ import annotations

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import kywsd
from benchmarks.speed.commands import ambiguous_words
from benchmarks.speed.texts import mixture, sentences_of, spread
from benchmarks.speed.timing import KYWSD, Bench, Reading, Row, Text, call
from benchmarks.training import Argument
from kywsd.tagger.streaming import in_batches

_CALLS = 1000
_DOCUMENT_CHARACTERS, _REQUEST_CHARACTERS = 1000, 10_000
_LOOPBACK = "127.0.0.1"


def library(bench: Bench) -> Iterator[Row]:
    text, tagger = bench.text("mixture", mixture(bench.characters // 2)), kywsd.load()
    words = list(ambiguous_words(spread(sentences_of(text.lines), _CALLS)))
    singles, spans = bench.text("singles", [line for line, _ in words]), [(w.start, w.end) for _, w in words]
    readings = {
        "whole expressions": text.call(lambda lines: (s.expressions for s in tagger.tag_many(lines))),
        "`tag`, a sentence a call": singles.call(partial(map, tagger.tag)),
        "`rank`, a sentence a call": singles.call(lambda lines: map(tagger.rank, lines, spans)),
    }
    return bench.against_plain(text, readings)


def server(bench: Bench) -> Iterator[Row]:
    """The CPU time of the server's process alone."""
    text = bench.text("mixture", mixture(bench.characters // 2))
    sample = bench.text("sample", _sample(text))
    files: list[Argument] = ["-labels", bench.folder / "labels.jsonl", "-save", bench.folder / "served.mod"]
    words = [*KYWSD, "serve", "-host", _LOOPBACK, "-port", "0", *files]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r":(\d+)/", process.stdout.readline() if process.stdout else "")
            if address is None:
                raise SystemExit("the server did not start")
            bodies = [json.dumps({"text": part}) for part in _documents(sample.lines, _REQUEST_CHARACTERS)]
            posting = partial(_post, int(address[1]), bodies)
            answers = list(map(json.loads, posting()))
            readings = {
                f"`POST /api/tag`, {_REQUEST_CHARACTERS:,} characters a request": Reading(
                    call(posting, clock=partial(_cpu_seconds, process.pid)), sample.characters
                ),
                "`json.dumps` alone, on those answers": sample.call(
                    lambda _: (json.dumps(answer, ensure_ascii=False) for answer in answers)
                ),
            }
            yield from bench.against_plain(text, readings)
        finally:
            process.terminate()


def integrations(bench: Bench) -> Iterator[Row]:
    import distributed
    import spacy

    from kywsd.integrations.dask import tag_folder
    from kywsd.integrations.sklearn import Analyzer, Featurizer
    from kywsd.integrations.spacy import Senses, Tokenizer

    text = bench.text("mixture", mixture(bench.characters // 2))
    sample = bench.text("sample", _sample(text))
    documents = bench.text("documents", _documents(sample.lines, _DOCUMENT_CHARACTERS))
    vocab = spacy.blank("xx").vocab
    tokenizer, senses = Tokenizer(vocab), Senses(None, None)
    docs = list(tokenizer.pipe(sample.lines))
    fields = {"words": "text", "tags": "tag_", "pos": "pos_", "lemmas": "lemma_"}
    given: list[dict[str, Any]] = [
        {key: [getattr(token, name) for token in doc] for key, name in fields.items()} for doc in docs
    ]
    readings = {
        "scikit-learn `Featurizer`": sample.call(Featurizer().transform),
        f"scikit-learn `Analyzer`, {_DOCUMENT_CHARACTERS:,} characters a call": documents.call(
            partial(map, Analyzer())
        ),
        "spaCy tokenizer": sample.call(tokenizer.pipe),
        "spaCy component": sample.call(lambda _: senses.pipe(docs)),
        "spaCy alone, making a `Doc` of given words and tags": sample.call(
            lambda _: (spacy.tokens.Doc(vocab, **own) for own in given)
        ),
    }
    source = bench.folder / "texts"
    source.mkdir()
    for number, document in enumerate(_documents(text.lines, text.characters // 4)):
        (source / f"{number}.txt").write_text(document, encoding="utf-8")
    # In this process, so that the scheduler's and the worker's time are both counted.
    worker = {"processes": False, "n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    scheduler = {"dashboard_address": f"{_LOOPBACK}:0", "dashboard": False}
    with (
        distributed.LocalCluster(
            **worker, protocol="tcp", host=_LOOPBACK, scheduler_kwargs=scheduler
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        dask = text.call(lambda _: tag_folder(client, source, bench.folder / "tagged", out="full"))
        yield from bench.against_plain(text, {"Dask `tag_folder`": dask})
    yield from bench.against_plain(text, readings)


def _sample(text: Text) -> list[str]:
    sentences = sentences_of(text.lines)
    return spread(sentences, len(sentences) // 4)


def _documents(lines: list[str], characters: int) -> list[str]:
    return ["\n".join(batch) for batch in in_batches(lines, characters)]


def _post(port: int, bodies: list[str]) -> list[bytes]:
    answers = []
    with closing(HTTPConnection(_LOOPBACK, port)) as connection:
        for body in bodies:
            connection.request("POST", "/api/tag", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answers.append(response.read())
            if response.status != 200:
                raise SystemExit(answers[-1].decode())
    return answers


def _cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
