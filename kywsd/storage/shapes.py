"""The terms in which `consistency` says what a stored value must be."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from kywsd.text.arrays import Array

MOST_LEVELS, MOST_LANES = 256, 256
_LARGEST_REAL = 1e30

Rule = TypeVar("Rule", bound=Callable[[Any], None])
RULES: dict[str, Callable[[Any], None]] = {}


def rule(check: Rule) -> Rule:
    """Registers the check for the class that its parameter is annotated with."""
    RULES[next(iter(check.__annotations__.values()))] = check
    return check


def require(holds: object, subject: str) -> None:
    if not holds:
        raise ValueError(subject)


def check_field_types(part: Any) -> None:
    for field in dataclasses.fields(part):
        if not _has_type(getattr(part, field.name), str(field.type)):
            raise ValueError(f"{type(part).__name__}.{field.name} is not {field.type}")


def _has_type(value: Any, annotation: str) -> bool:
    if annotation.endswith(" | None"):
        return value is None or _has_type(value, annotation.removesuffix(" | None"))
    if annotation.startswith("list["):
        return type(value) is list and all(_has_type(item, annotation[5:-1]) for item in value)
    if annotation.startswith("dict[str, "):
        return type(value) is dict and all(_has_type(item, annotation[10:-1]) for item in value.values())
    if annotation == "Any":
        json.dumps(value, ensure_ascii=False).encode()  # Plain data: no array, no lone surrogate.
        return True
    if type(value) is str:
        value.encode()  # JSON can spell a lone surrogate.
    names = {"Array": ("ndarray",), "float": ("float", "int")}.get(annotation, (annotation,))
    return type(value).__name__ in names


def is_array(array: Array, kind: str, *shape: int | None) -> bool:
    """`kind` is as in "u8", or only the letter; "n" is any integer that can index. None is any size."""
    code = array.dtype.str[1:]
    return (
        (code[0] in "iu" and code != "u8" if kind == "n" else code.startswith(kind))
        and array.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True))
    )


def is_within(array: Array, least: int, beyond: int, length: int | None = None) -> bool:
    return is_array(array, "n", length) and (
        not len(array) or (least <= int(array.min()) and int(array.max()) < beyond)
    )


def is_bounds(bounds: Array, items: int, rows: int | None = None, longest: int = 1 << 62) -> bool:
    """Whether they cut so many items into so many rows."""
    return (
        is_array(bounds, "n", None if rows is None else rows + 1)
        and bounds[:1].tolist() == [0]
        and int(bounds[-1]) == items
        and bool((bounds[1:] >= bounds[:-1]).all())
        and (items <= longest or int(np.diff(bounds).max()) <= longest)
    )


def is_real(number: float) -> bool:
    return float(abs(number)) < _LARGEST_REAL
