"""KyTea-style flags: one dash, and the value is the next argument, even if it starts with a dash.

argparse takes neither `-nobound -x` nor an abbreviation for the mistake that it is.
"""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from kywsd.errors import UsageError
from kywsd.formats.delimiters import Delimiters


class Flag(NamedTuple):
    names: str
    """Such as "-dictn -dicn". The first, without its dash, is the attribute of `Arguments`."""
    value: str
    """What the help calls its value; empty for a switch."""
    help: str
    default: Any = None
    parse: Callable[[str], Any] = str
    """Raises ValueError, saying what is expected."""
    repeats: bool = False
    """Whether values collect in a list. Otherwise the last one wins."""


class HelpWanted(Exception):
    """Carries the text to print."""


class Arguments:
    """Each flag's value as an attribute."""

    def __init__(self, flags: Sequence[Flag]) -> None:
        self.positional: list[str] = []
        self.given: list[tuple[str, Any]] = []
        """(attribute, value) for each flag on the command line, in order."""
        for flag in flags:
            default = [] if flag.repeats else flag.default if flag.value else False
            setattr(self, _attribute(flag), default)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(name)


def parse_flags(words: Sequence[str], usage: str, flags: Sequence[Flag], positional: int = 0) -> Arguments:
    """`positional` is the most arguments that may stand without a flag."""
    by_name = {name: flag for flag in flags for name in flag.names.split()}
    arguments, remaining = Arguments(flags), iter(words)
    for word in remaining:
        name = word[1:] if word.startswith("--") else word
        if name in ("-help", "-h"):
            raise HelpWanted(_help(usage, flags))
        if word == "--":
            arguments.positional += remaining
        elif word == "-" or not word.startswith("-"):
            arguments.positional.append(word)
        elif name not in by_name:
            raise UsageError(f"unknown flag {word}; {suggestion(name, by_name)}")
        else:
            flag = by_name[name]
            attribute, value = (
                _attribute(flag),
                _value(flag, word, next(remaining, None)) if flag.value else True,
            )
            arguments.given.append((attribute, value))
            setattr(arguments, attribute, [*getattr(arguments, attribute), value] if flag.repeats else value)
    if len(arguments.positional) > positional:
        raise UsageError(f"unexpected argument {arguments.positional[positional]!r}; see -help")
    return arguments


def suggestion(word: str, names: Iterable[str]) -> str:
    import difflib

    names = list(names)
    name, equals, value = word.partition("=")
    if equals and name in names:
        return f"write it as {name} {value}"
    close = [known for known in names if known.startswith(name)] or difflib.get_close_matches(name, names, 1)
    return f"did you mean {' or '.join(close)}?" if close else "see -help"


def _attribute(flag: Flag) -> str:
    return flag.names.split()[0].lstrip("-").replace("-", "_")


def _value(flag: Flag, word: str, text: str | None) -> Any:
    if text is None:
        raise UsageError(f"{word} needs a value: {flag.help}")
    try:
        return flag.parse(text)
    except ValueError as error:
        raise UsageError(f"{word} {text!r}: {error}") from None


def _help(usage: str, flags: Sequence[Flag]) -> str:
    heads = [f"{', '.join(flag.names.split())} {flag.value}".rstrip() for flag in flags]
    width = max(map(len, heads), default=0)
    rows = [
        f"  {head:{width}}  {flag.help}"
        + ("" if flag.default in (None, "") else f" (default: {flag.default!r})")
        for head, flag in zip(heads, flags, strict=True)
    ]
    return "\n".join([usage.strip(), "", *rows]).rstrip()


def whole_number(least: int = 0, most: int = 2**31 - 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.strip().lstrip("+-").isdecimal() or not least <= int(text) <= most:
            raise ValueError(
                f"expected a whole number from {least}" + (f" to {most}" if most < 2**31 - 1 else "")
            )
        return int(text)

    return parse


def positive_number(text: str) -> float:
    number = float(text)
    if not 0 < number < math.inf:
        raise ValueError("expected a number above 0")
    return number


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return text

    return parse


def valid_text(text: str) -> str:
    """For a value that goes into output, where stray bytes from the command line cannot."""
    text.encode()
    return text


MODEL_FLAG = Flag("-model", "F", "the model, ours or KyTea's (default: $KYWSD_MODEL, else the bundled one)")
ENCODE_FLAG = Flag("-encode", "E", "encoding of the text: utf8, sjis, euc, utf-16 or any other of Python's")
USERDICT_FLAG = Flag(
    "-userdict", "F", "words that stay whole and take this file's tags; repeatable", repeats=True
)
_DELIMITER_HELP = Delimiters(
    wordbound="between words",
    tagbound="before each level's tag",
    elembound="between candidates",
    hasbound="part format: a cut",
    nobound="part format: no cut",
    unkbound="part format: not annotated",
    skipbound="part format: skipped",
)
DELIMITER_FLAGS = [
    Flag(f"-{name}", "S", text, default, valid_text)
    for name, text, default in zip(Delimiters._fields, _DELIMITER_HELP, Delimiters(), strict=True)
]


def delimiters_of(arguments: Arguments) -> Delimiters:
    """The usual ones, for a command that has no flags for them."""
    return Delimiters(
        **{name: value for name, value in vars(arguments).items() if name in Delimiters._fields}
    )


def refuse_overwriting(output: str | None, inputs: Iterable[str | os.PathLike[str] | int | None]) -> None:
    """None and "-" are standard output. An input may be a file descriptor, such as 0."""
    target = 1 if output is None or output == "-" else output
    if not os.path.isfile(target):
        return
    for source in inputs:
        if (
            source is not None
            and os.path.exists(source)
            and os.path.samestat(os.stat(source), os.stat(target))
        ):
            name = "standard output" if target == 1 else output
            raise UsageError(f"{name} is also an input, and would be overwritten; name another file")
