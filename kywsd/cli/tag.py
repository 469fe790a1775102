"""The bare command: tag text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import chain, groupby

from kywsd import __version__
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
    valid_text,
    whole_number,
)
from kywsd.cli.main import COMMANDS
from kywsd.cli.models import load_model, model_files
from kywsd.cli.streams import open_input, open_output, with_pauses
from kywsd.engine.analysis import Options
from kywsd.engine.model import Model
from kywsd.errors import UsageError
from kywsd.formats.lines import read_text, split_lines
from kywsd.formats.writer import Output, Style, Writer
from kywsd.tagger.expressions import bundled_finder, find_expressions
from kywsd.tagger.streaming import Job, batch_size, in_batches, tag_batch, tagging_jobs
from kywsd.tagger.threads import default_threads, in_order
from kywsd.text.chunks import Chunked
from kywsd.text.tagged import UNKNOWN_TAG, Tagged

WRITERS = {
    "full": "kytea_writers.FullWriter",
    "tok": "kytea_writers.TokWriter",
    "part": "kytea_writers.PartWriter",
    "conf": "kytea_writers.ConfWriter",
    "prob": "kytea_writers.ConfWriter",
    "tags": "kytea_writers.TagsWriter",
    "eda": "kytea_writers.EdaWriter",
    "raw": "kytea_writers.RawWriter",
    "jsonl": "jsonl_writer.JsonlWriter",
    "conllu": "conllu_writer.ConlluWriter",
    "table": "table_writer.TableWriter",
}
_INPUT_FORMATS = {"raw": "raw", "tok": "tok", "full": "full", "part": "part", "conf": "conf"}
_INPUT_FORMATS |= {"prob": "conf", "tags": "full"}
_ARRIVAL_CHARACTERS = 1 << 18


def _type_letters(text: str) -> str:
    if set(text) - set("KTHRDO"):
        raise ValueError(
            "expected letters from K (kanji), T (katakana), H (hiragana), R (roman), D (digit), O"
        )
    return text


USAGE = "\n".join(
    [
        "usage: kywsd [flags] [INPUT [OUTPUT]]",
        "Cut Japanese text into words, and give each a part of speech and a sense.",
        "",
        *(f"  kywsd {name:9} {job}" for name, job in COMMANDS.items()),
    ]
)
FLAGS = [
    MODEL_FLAG,
    Flag(
        "-in",
        "X",
        f"{' '.join(_INPUT_FORMATS)} (default: raw; tok with -nows)",
        None,
        one_of(*_INPUT_FORMATS),
    ),
    Flag("-out", "X", " ".join(WRITERS), "full", one_of(*WRITERS)),
    Flag("-whole", "", "keep stems and desinences together, and add each word's dictionary form"),
    USERDICT_FLAG,
    ENCODE_FLAG,
    Flag("-threads", "N", "for raw text (default: 2, given two cores)", None, whole_number(1, 64)),
    Flag("-nows", "", "the input is cut already"),
    Flag("-notags", "", "only cut"),
    Flag("-notag", "N", "skip tag level N, from 1; repeatable", None, whole_number(1), repeats=True),
    Flag("-tagmax", "N", "most candidates shown for a word; 0 for all", 3, whole_number()),
    Flag("-deftag", "S", "tag of a word that gets none", UNKNOWN_TAG, valid_text),
    Flag("-unktag", "S", "text to add after each unknown word", "", valid_text),
    Flag(
        "-wsconst", "S", "never cut between two characters of one of these types: KTHRDO", "", _type_letters
    ),
    Flag("-nounk", "", "do not guess tags of unknown words from their subwords"),
    Flag("-unkbeam", "N", "beam of that guess; 0 for no limit", 50, whole_number()),
    *DELIMITER_FLAGS,
    Flag("-debug", "N", "accepted for KyTea's sake", None, whole_number()),
    Flag("-numtags", "N", "accepted for KyTea's sake", None, whole_number()),
    Flag("-version", "", "print the version"),
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS, positional=2)
    if arguments.version:
        print(f"kywsd {__version__}")
        return
    source, target = [*arguments.positional, None, None][:2]
    refuse_overwriting(target, [0 if source in (None, "-") else source, *model_files(arguments)])
    model = load_model(arguments)
    encoding = arguments.encode or model.encoding
    lemmas = arguments.whole and not arguments.notags
    style = Style(delimiters_of(arguments), arguments.deftag, arguments.unktag, arguments.tagmax, lemmas)
    writer = writer_for(model, arguments.out, style)
    input_format, options = _plan(model, arguments)
    threads = (arguments.threads or default_threads()) if input_format == "raw" else 1
    options = options_for(writer, options, threads)
    errors = "backslashreplace" if arguments.out == "table" else "strict"  # A table is never read back.
    with (
        open_input(source) as (stream, name),
        open_output(target, "utf-8" if arguments.out == "jsonl" else encoding, errors) as send,
    ):
        pieces = with_pauses(read_text(stream, name, encoding), stream, batch_size(options))
        if input_format == "raw":
            jobs = tagging_jobs(model, pieces, options, name)
            rendering = (job and partial(_render, job, writer) for job in jobs)
            results = in_order(rendering, threads)
        else:
            annotated = _tag_annotated(model, pieces, name, input_format, arguments, options)
            results = map(writer.write, annotated)
        for data in chain.from_iterable(results):
            send(data)


def _render(job: Job, writer: Writer) -> Output:
    return writer.write(job())


def _plan(model: Model, arguments: Arguments) -> tuple[str, Options]:
    can_segment = model.segmenter is not None and not arguments.nows
    input_format = _INPUT_FORMATS[getattr(arguments, "in") or ("raw" if can_segment else "tok")]
    segment = can_segment and input_format not in ("tok", "full")
    levels = frozenset(range(len(model.levels)))
    if input_format == "raw" and not segment:
        cause = "-nows is given" if arguments.nows else "the model was trained with -nows"
        raise UsageError(f"raw text needs cutting, but {cause}; use -in tok for text that is cut already")
    if not segment and (arguments.notags or not levels):
        raise UsageError("nothing to do: both cutting and tagging are off")
    skipped = levels if arguments.notags else levels & {number - 1 for number in arguments.notag}
    beam = None if arguments.nounk else arguments.unkbeam
    return input_format, Options(segment, skipped, arguments.wsconst, arguments.whole, beam, arguments.tagmax)


def writer_for(model: Model, form: str, style: Style) -> Writer:
    if form not in WRITERS:
        raise UsageError(f"unknown output format {form!r}; the formats are {', '.join(WRITERS)}")
    style = style._replace(expressions=form == "jsonl" and bundled_finder().suits(model))
    module, name = WRITERS[form].split(".")
    writer: Writer = getattr(import_module(f"kywsd.formats.{module}"), name)(style)
    return writer


def options_for(writer: Writer, options: Options, threads: int = 1) -> Options:
    whole, share = options.whole or writer.whole_words, writer.batch_shares[threads > 1]
    return options._replace(whole=whole, expressions=find_expressions, batch_share=share)


def _tag_annotated(
    model: Model, pieces: Iterator[str], name: str, form: str, arguments: Arguments, options: Options
) -> Iterator[Tagged]:
    """A batch ends where the lines that have arrived do, so that a pipe is answered at once."""
    from kywsd.formats.corpus import parse_chunks

    # One read holds too little text for a batch, as most of it is tags.
    runs = (run for _, run in groupby(pieces, bool))
    arrivals = split_lines(
        ("".join(some) for run in runs for some in in_batches(run, _ARRIVAL_CHARACTERS)), name
    )
    waiting = 0

    def lines() -> Iterator[tuple[str, str]]:
        nonlocal waiting
        for arrived in arrivals:
            for index, line in enumerate(arrived, 1):
                waiting = len(arrived) - index
                yield line

    def until_input_runs_dry(sentences: Iterator[Chunked]) -> Iterator[Chunked]:
        while waiting and (sentence := next(sentences, None)) is not None:
            yield sentence

    sentences = parse_chunks(lines(), form, delimiters_of(arguments))
    for first in sentences:
        for batch in in_batches(chain([first], until_input_runs_dry(sentences)), batch_size(options)):
            yield from tag_batch(model, batch, options)
