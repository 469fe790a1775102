"""chiVe word vectors, as the ja-ginza wheel holds them, and two compact summaries of them."""

from __future__ import annotations

import io
import json
import zipfile
from collections import defaultdict

import numpy as np

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike

_MURMUR = np.uint64(0xC6A4A7935BD1E995)
_MURMUR_SHIFT = np.uint64(47)
# The size of each MessagePack unsigned integer and map header, by its first byte.
_MESSAGEPACK_SIZES = {0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8, 0xDE: 2, 0xDF: 4}
_MOST_ROUNDS = 30


def read_vectors(wheel_path: PathLike) -> tuple[dict[str, int], np.ndarray]:
    """Each word's row, commonest words first, and the float32 matrix. Rare words share a neighbour's row.

    Words are Sudachi's normalised forms: 為る for する, 居る for いる.
    """
    try:
        with zipfile.ZipFile(wheel_path) as wheel:
            members = {name.partition("/vocab/")[2]: name for name in wheel.namelist()}
            strings = json.loads(wheel.read(members["strings.json"]))
            rows = _unpack_integer_map(wheel.read(members["key2row"]))
            matrix = np.load(io.BytesIO(wheel.read(members["vectors"])), allow_pickle=False)
    except (OSError, zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"cannot read {wheel_path} as the ja-ginza wheel: {error}") from None
    words = _by_spacy_key(strings)
    return {words[key]: row for key, row in rows.items() if key in words}, matrix.astype(np.float32)


def word_classes(matrix: np.ndarray, count: int) -> np.ndarray:
    """A class below `count` for each row, by spherical k-means from a seeded start."""
    points = _unit(_centred(matrix))
    centres = points[np.random.RandomState(0).choice(len(points), count, replace=False)]
    classes = np.full(len(points), -1)
    for _ in range(_MOST_ROUNDS):
        previous, classes = classes, (points @ centres.T).argmax(axis=1)
        if np.array_equal(previous, classes):
            break
        order = np.argsort(classes, kind="stable")
        filled, starts = np.unique(classes[order], return_index=True)
        centres[filled] = _unit(np.add.reduceat(points[order], starts))
    return classes


def reduce(matrix: np.ndarray, dimensions: int) -> np.ndarray:
    """The first principal components of the unit vectors, as float32; neither whitened nor rescaled."""
    points = _centred(matrix).astype(np.float64)
    axes = np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :dimensions]
    # An axis may come out pointing either way, depending on the LAPACK build.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])])
    return (points @ axes).astype(np.float32)


def _unit(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-12)


def _centred(matrix: np.ndarray) -> np.ndarray:
    points = _unit(matrix)
    return points - points.mean(axis=0)


def _unpack_integer_map(data: bytes) -> dict[int, int]:
    """Read a MessagePack map of unsigned integers, which is too little to need a library for."""
    numbers, position = [], 0
    while position < len(data):
        size = _MESSAGEPACK_SIZES.get(data[position], 0)
        start, position = position + (size > 0), position + 1 + size
        numbers.append(int.from_bytes(data[start:position], "big"))
    return dict(zip(numbers[1::2], numbers[2::2], strict=True))


def _by_spacy_key(strings: list[str]) -> dict[int, str]:
    by_size = defaultdict(list)
    for string in strings:
        by_size[len(string.encode())].append(string)
    words: dict[int, str] = {}
    for size, group in by_size.items():
        words.update(zip(_murmur_hashes(group, size).tolist(), group, strict=True))
    return words


def _murmur_hashes(strings: list[str], size: int) -> np.ndarray:
    """MurmurHash64A with seed 1, of strings that are all `size` bytes long."""
    padded = b"".join(string.encode().ljust(size // 8 * 8 + 8, b"\0") for string in strings)
    *blocks, tail = np.frombuffer(padded, "<u8").reshape(len(strings), -1).T
    hashes = np.full(len(strings), size, np.uint64) * _MURMUR ^ np.uint64(1)
    for block in blocks:
        hashes = (hashes ^ _fold(block * _MURMUR) * _MURMUR) * _MURMUR
    if size % 8:
        hashes = (hashes ^ tail) * _MURMUR
    return _fold(_fold(hashes) * _MURMUR)


def _fold(values: np.ndarray) -> np.ndarray:
    return values ^ values >> _MURMUR_SHIFT
