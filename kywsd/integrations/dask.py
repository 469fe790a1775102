"""Tags a folder of files on a Dask cluster."""

from __future__ import annotations

import pickle
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kywsd.cli.streams import with_pauses
from kywsd.cli.tag import options_for, writer_for
from kywsd.engine.analysis import Options
from kywsd.errors import InputError, UsageError
from kywsd.formats.lines import PathLike, open_bytes, read_text
from kywsd.formats.writer import Style
from kywsd.storage.atomic import replacing
from kywsd.tagger.default import default_tagger
from kywsd.tagger.streaming import batch_size, tag_text
from kywsd.tagger.tagger import Tagger

if TYPE_CHECKING:
    from distributed import Client


def tag_folder(
    client: Client,
    source: PathLike,
    target: PathLike,
    *,
    tagger: Tagger | None = None,
    pattern: str = "**/*.txt",
    out: str = "jsonl",
    whole: bool = False,
    encoding: str = "utf-8",
) -> list[Path]:
    """Write `target/NAME.OUT`, in UTF-8, for each `source/NAME`; and give those paths in order of name.

    Workers must see both folders at these paths. An output appears whole or not at all, so a task can be run
    again when its worker dies. If some files fail, the others are finished before the first error is raised.
    """
    from distributed import wait

    tagger, source, target = tagger or default_tagger(), Path(source).resolve(), Path(target).resolve()
    writer_for(tagger.model, out, Style())  # A wrong format fails here, rather than in every task.
    if tagger.model.segmenter is None:
        raise UsageError("this model was trained without cuts (-nows), so it cannot read raw text")
    if target.is_relative_to(source):
        raise UsageError(f"{target} is inside {source}, so outputs could be taken for inputs")
    inputs = sorted(path for path in source.glob(pattern) if path.is_file())
    if not inputs:
        raise InputError(f"no file in {source} matches {pattern}")
    outputs = [target / f"{path.relative_to(source)}.{out}" for path in inputs]
    if overwritten := set(inputs).intersection(outputs):
        raise UsageError(f"{min(overwritten)} is also an input, and would be overwritten")
    # A task rather than scattered data, which is lost with its worker; and bytes, which the scheduler can
    # pass on without having the model.
    pickled = client.submit(bytes, pickle.dumps(tagger), pure=False)
    tasks = client.map(
        _tag_file, inputs, outputs, pure=False, pickled=pickled, out=out, whole=whole, encoding=encoding
    )
    wait(tasks)
    return [task.result() for task in tasks]


@lru_cache(maxsize=2)
def _unpickled(pickled: bytes) -> Tagger:
    tagger: Tagger = pickle.loads(pickled)
    return tagger


def _tag_file(source: Path, target: Path, pickled: bytes, out: str, whole: bool, encoding: str) -> Path:
    model = _unpickled(pickled).model
    writer = writer_for(model, out, Style(lemmas=whole))
    options = options_for(writer, Options(whole=whole, most_guesses=writer.style.tagmax))
    target.parent.mkdir(parents=True, exist_ok=True)
    with open_bytes(source) as stream, replacing(target) as output:
        pieces = with_pauses(read_text(stream, str(source), encoding), stream, batch_size(options))
        for tagged in tag_text(model, pieces, options, str(source)):
            output.writelines(writer.write(tagged))
    return target
