"""Chooses the command, and turns every expected failure into one line and an exit status."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from kywsd import __version__
from kywsd.errors import InputWarning, KywsdError

# Each is a module of this package with `run(words)`.
COMMANDS = {
    "train": "train a model from corpora and dictionaries",
    "adapt": "teach a model from a little annotation",
    "eval": "score a model against gold annotation",
    "explain": "show the features behind a cut or a tag",
    "active": "pick what is most worth labelling",
    "augment": "make training data from paraphrases",
    "variants": "proofread spellings, and learn them from raw text",
    "sense": "look up a word or a sense id",
    "serve": "tag and label text in a browser",
    "convert": "save a KyTea model in our format",
    "info": "describe a model",
}
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def main(words: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if words is None else words)
    # Nothing here multiplies large matrices, and starting BLAS's threads slows NumPy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", InputWarning)
            warnings.showwarning = _show_warning
            _run(words)
        sys.stdout.flush()
    except KywsdError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _BROKEN_PIPE
    except MemoryError:
        return _fail("out of memory")
    except OSError as error:
        _discard_output()
        return _fail(f"{error.filename or 'cannot write the output'}: {error.strerror or error}")
    return 0


def train_main() -> int:
    return main(["train", *sys.argv[1:]])


def _run(words: list[str]) -> None:
    from kywsd.cli.flags import HelpWanted

    _mend_standard_streams()
    command = words.pop(0) if words and words[0] in COMMANDS else "tag"
    if words[:1] in (["-version"], ["--version"]):
        print(f"kywsd {__version__}")
        return
    try:
        import_module(f"kywsd.cli.{command}").run(words)
    except HelpWanted as text:
        print(text)


def _mend_standard_streams() -> None:
    """A closed input or output fails when it is used, as any other file does, and no write is cut short."""
    # Python makes a closed stream None. Its stand-in is opened the wrong way round, so that using it fails.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    if sys.__stdout__ and sys.stdout is sys.__stdout__ and sys.__stdout__.write_through:
        # PYTHONUNBUFFERED gives a stream that may write only a part, and say nothing.
        sys.stdout = os.fdopen(sys.__stdout__.fileno(), "w", buffering=1, closefd=False)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"kywsd: warning: {message}", file=sys.stderr)


def _fail(message: str) -> int:
    print(f"kywsd: {message}", file=sys.stderr)
    return 1


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail again, aloud."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
