"""The model that a command's -model and -userdict name."""

from __future__ import annotations

from kywsd.cli.flags import Arguments, delimiters_of
from kywsd.engine.model import Model
from kywsd.formats.lines import PathLike
from kywsd.storage.model_file import model_path, read_model


def model_files(arguments: Arguments) -> list[PathLike]:
    return [model_path(arguments.model), *arguments.userdict]


def load_model(arguments: Arguments) -> Model:
    model = read_model(model_path(arguments.model))
    if not arguments.userdict:
        return model
    from kywsd.tagger.user_dictionary import with_user_dictionary

    encoding = arguments.encode or model.encoding
    return with_user_dictionary(model, arguments.userdict, encoding, delimiters_of(arguments))
