"""Which file a model came from, so that a pickle can name the file rather than hold it."""

from __future__ import annotations

import os
from functools import lru_cache
from typing import NamedTuple

from kywsd.engine.model import Model
from kywsd.errors import ModelError
from kywsd.formats.lines import PathLike
from kywsd.storage.model_file import bundled_model_path, fingerprint, model_path, read_model


class Origin(NamedTuple):
    path: str
    fingerprint: str

    def is_intact(self) -> bool:
        return fingerprint(self.path) == self.fingerprint


def read_with_origin(path: PathLike) -> tuple[Model, Origin | None]:
    """A pipe has no origin, nor has a file that was replaced while it was being read."""
    before = fingerprint(path)
    model, origin = read_model(path), Origin(os.path.realpath(path), before or "")
    return model, origin if origin.is_intact() else None


@lru_cache(maxsize=4)
def reopen(origin: Origin) -> Model:
    """The very same model, from its old path or from where another machine would keep it."""
    name = origin.path.replace("\\", "/").rpartition("/")[2]
    for path in (origin.path, model_path(None), bundled_model_path(), name):
        if fingerprint(path) == origin.fingerprint:
            model, found = read_with_origin(path)
            if found is not None and found.fingerprint == origin.fingerprint:
                return model
    state = "has changed" if os.path.exists(origin.path) else "is missing"
    raise ModelError(
        f"this tagger was pickled as a reference to {origin.path}, which {state} here; put that model there"
        " or name it in $KYWSD_MODEL, or pickle tagger.detached(), which holds the model"
    )
