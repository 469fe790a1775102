"""Our model file: a header, JSON that describes the model, and the arrays that it names.

The arrays are used where they lie, not parsed. Only the classes listed here are ever built from a file.
"""

from __future__ import annotations

import dataclasses
import json
import mmap
import os
import struct
import zlib
from importlib import import_module
from io import BufferedReader
from typing import TYPE_CHECKING, Any

import numpy as np

from kywsd.engine.choices import Choices
from kywsd.engine.confinement import Confinement
from kywsd.engine.digest import Digest
from kywsd.engine.hashing import KeyIndex
from kywsd.engine.kept_words import KeptWords
from kywsd.engine.level import Level, PosCases
from kywsd.engine.model import Model
from kywsd.engine.morphology import Morphology
from kywsd.engine.segmenter import Segmenter
from kywsd.engine.subword import Scores, SubwordModel
from kywsd.engine.vectors import VectorTerm
from kywsd.engine.vocabulary import Vocabulary
from kywsd.engine.weights import WeightTable
from kywsd.errors import KywsdError, ModelError
from kywsd.formats.lines import PathLike, without_surrogates
from kywsd.storage.consistency import check_consistent
from kywsd.text.alphabet import Alphabet
from kywsd.text.strings import Records, StringPool

if TYPE_CHECKING:
    from kywsd.engine.expressions import ExpressionFinder
    from kywsd.engine.phraser import Phraser
    from kywsd.engine.speller import Speller

MAGIC = b"KYWSD\r\n\0"
NEWEST_FORMAT = 2

Contents = bytes | bytearray | memoryview | mmap.mmap

_HEADER = struct.Struct("<8sIIQQ")
"""Magic, format version, checksum of all after the header, size of the JSON, size of the file."""
_ALIGNMENT, _PAGE = 64, 4096
_DTYPES = {"|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f4", "<f8"}
_CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(Model, Alphabet, Vocabulary, Segmenter, Level, Choices, PosCases, Morphology, KeptWords),
        *(KeyIndex, WeightTable, VectorTerm, StringPool, Records, SubwordModel, Scores, Confinement, Digest),
    )
}
_RARE_CLASSES = {
    "Phraser": "phraser",
    "Scorer": "phraser",
    "Thesaurus": "phrases",
    "Speller": "speller",
    "ExpressionFinder": "expressions",
}
"""With their modules in the engine, which are imported only for a file that needs them."""
_PURPOSES = {
    "Model": "tagging",
    "Phraser": "finding bunsetsu",
    "Speller": "`kywsd variants`",
    "ExpressionFinder": "finding expressions",
}

_SIGNS_OF_DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError),
    *(OverflowError, RecursionError, AssertionError, KywsdError),
)


def _class_named(kind: str) -> Any:
    return _CLASSES.get(kind) or getattr(import_module(f"kywsd.engine.{_RARE_CLASSES[kind]}"), kind)


def format_of(model: object) -> int:
    """The oldest format that holds it. Format 2 adds only a segmenter's digest."""
    return 2 if isinstance(model, Model) and model.segmenter and model.segmenter.digest else 1


def serialise(model: Model | Phraser | Speller | ExpressionFinder) -> bytearray:
    arrays = bytearray()

    def describe(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays.extend(bytes(-len(arrays) % _ALIGNMENT))
            offset, stored = len(arrays), value.astype(value.dtype.newbyteorder("<"), copy=False)
            arrays.extend(stored.tobytes())
            return {"array": [stored.dtype.str, value.shape, offset]}
        if dataclasses.is_dataclass(value):
            fields = {field.name: describe(getattr(value, field.name)) for field in dataclasses.fields(value)}
            if isinstance(value, Segmenter) and value.digest is None:
                del fields["digest"]
            return {type(value).__name__: fields}
        if isinstance(value, dict):
            return {"dict": {key: describe(item) for key, item in value.items()}}
        if isinstance(value, list | tuple):
            return [describe(item) for item in value]
        if isinstance(value, str):
            return without_surrogates(value)
        return value.item() if isinstance(value, np.generic) else value

    description = json.dumps(describe(model), separators=(",", ":")).encode()
    description += b" " * (-(_HEADER.size + len(description)) % _ALIGNMENT)
    data = bytearray(_HEADER.size) + description + arrays
    data.extend(bytes(-(len(data) - _HEADER.size) % _PAGE))
    _HEADER.pack_into(data, 0, MAGIC, format_of(model), checksum(data), len(description), len(data))
    return data


def write_model(model: Model | Phraser | Speller | ExpressionFinder, path: PathLike) -> None:
    from kywsd.storage.atomic import replacing

    data = serialise(model)
    with replacing(path) as file:
        file.write(data)


def checksum(data: Contents) -> int:
    """A CRC of the sums along and across pages: it sees any one or two damaged words, and moved pages.

    A CRC of the bytes themselves would take longer than the rest of start-up.
    """
    pages = np.frombuffer(data, "<u8", offset=_HEADER.size).reshape(-1, _PAGE // 8)
    crc, across = 0, np.zeros(_PAGE // 8, "<u8")
    for start in range(0, len(pages), 128):
        crc = zlib.crc32(pages[start : start + 128].sum(axis=1, dtype="<u8").tobytes(), crc)
        across += pages[start : start + 128].sum(axis=0)
    return zlib.crc32(across.tobytes(), crc)


def deserialise(data: Contents, name: str) -> Model:
    model: Model = _deserialise(data, name, "Model")
    return model


def _deserialise(data: Contents, name: str, wanted: str) -> Any:
    if len(data) < _HEADER.size:
        raise ModelError(f"{name} is truncated")
    _, version, expected_checksum, description_size, size = _HEADER.unpack_from(data)
    if version > NEWEST_FORMAT:
        raise ModelError(f"{name} has model format {version}, newer than this kywsd reads; upgrade kywsd")
    if len(data) < size:
        raise ModelError(f"{name} is truncated: it has {len(data):,} of {size:,} bytes")
    first_array = _HEADER.size + description_size
    sound = version > 0 and len(data) == size and not (size - _HEADER.size) % _PAGE
    if not sound or first_array % _ALIGNMENT or checksum(data) != expected_checksum:
        raise ModelError(f"{name} is damaged: its checksum does not match")

    unclaimed = size - first_array

    def build(value: Any) -> Any:
        nonlocal unclaimed
        if isinstance(value, list):
            return [build(item) for item in value]
        if not isinstance(value, dict):
            return value
        ((kind, content),) = value.items()
        if kind == "array":
            dtype, shape, offset = content
            if dtype not in _DTYPES or offset < 0:
                raise ValueError(f"an array of {dtype} at {offset}")
            array = np.ndarray(shape, dtype, data, first_array + offset)
            unclaimed -= array.nbytes
            if unclaimed < 0 or max(shape) > size:
                raise ValueError("its arrays are larger than the file")
            array.flags.writeable = False
            return array
        fields = {key: build(item) for key, item in content.items()}
        return fields if kind == "dict" else check_consistent(_class_named(kind)(**fields))

    try:
        model = build(json.loads(bytes(data[_HEADER.size : first_array])))
    except _SIGNS_OF_DAMAGE as error:
        raise ModelError(f"{name} is damaged: {str(error)[:100]}") from None
    if (found := type(model).__name__) not in _PURPOSES:
        raise ModelError(f"{name} is damaged: it describes no model")
    if found != wanted:
        raise ModelError(f"{name} is a model for {_PURPOSES[found]}, not for {_PURPOSES[wanted]}")
    return model


def bundled_model_path(file: str = "wsd.mod") -> str:
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    installed = os.path.join(package, "models", file)
    return installed if os.path.exists(installed) else os.path.join(os.path.dirname(package), "models", file)


def model_path(path: PathLike | None) -> PathLike:
    return path if path is not None else os.environ.get("KYWSD_MODEL") or bundled_model_path()


def fingerprint(path: PathLike) -> str | None:
    """Differs between files that hold different models. None for a pipe, or a file that cannot be read."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            header, crc = file.read(_HEADER.size), 0
            # Our header holds a checksum already.
            while header.startswith(b"KyTea ") and (block := file.read(1 << 20)):
                crc = zlib.crc32(block, crc)
            return f"{header.hex()}-{crc}-{os.fstat(file.fileno()).st_size}"
    except OSError:
        return None


def read_model(path: PathLike) -> Model:
    """Open one of our models, or translate one of KyTea's."""
    model: Model = _read(path, "Model")
    return model


def read_phraser(path: PathLike | None = None) -> Phraser:
    phraser: Phraser = _read(bundled_model_path("phrases.mod") if path is None else path, "Phraser")
    return phraser


def read_speller(path: PathLike | None = None) -> Speller:
    speller: Speller = _read(bundled_model_path("variants.mod") if path is None else path, "Speller")
    return speller


def read_expression_finder() -> ExpressionFinder:
    finder: ExpressionFinder = _read(bundled_model_path("expressions.mod"), "ExpressionFinder")
    return finder


def _read(path: PathLike, wanted: str) -> Any:
    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            start = file.read(len(MAGIC))
            data = _contents(file, path, start) if start.startswith((MAGIC, b"KyTea ")) else start
    except OSError as error:
        raise ModelError(f"cannot read the model {name}: {error.strerror}") from None
    if start == MAGIC:
        return _deserialise(data, name, wanted)
    if start.startswith(b"KyTea "):
        if wanted != "Model":
            raise ModelError(f"{name} is a KyTea model, not one for {_PURPOSES[wanted]}")
        from kywsd.storage.kytea.translate import translate_model

        return translate_model(data if isinstance(data, mmap.mmap) else bytes(data), name)
    if MAGIC.startswith(start):
        raise ModelError(f"{name} is {'truncated' if start else 'empty'}")
    raise ModelError(f"{name} is not a kywsd or KyTea model, or its first bytes are damaged")


def _contents(file: BufferedReader, path: PathLike, start: bytes) -> Contents:
    """Mapped, unless it may be overwritten while in use: `cp` onto a mapped file kills the process."""
    if not os.path.isfile(path):
        return start + file.read()
    status = os.fstat(file.fileno())
    is_bundled = os.path.dirname(os.path.abspath(path)) == os.path.dirname(bundled_model_path())
    if is_bundled or not status.st_mode & 0o222 or start != MAGIC:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    copy = np.empty(status.st_size + _ALIGNMENT, np.uint8)
    aligned = copy[-copy.__array_interface__["data"][0] % _ALIGNMENT :][: status.st_size].data
    file.seek(0)
    return aligned[: file.readinto(aligned)]
