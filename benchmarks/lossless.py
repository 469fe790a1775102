"""Rebuild the raw corpora from the command's output: python -m benchmarks.lossless [full] [jsonl]

It shares no code with the readers, so that a fault in both directions cannot cancel out.
"""

from __future__ import annotations

import json
import lzma
import re
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path

from benchmarks import SHARED

_SURFACE = re.compile(rb"((?:[^\\/ ]+|\\.)+)(?:[^\\ ]+|\\.)* ?", re.DOTALL)
_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
_STRING = rb'"([^"\\]*(?:\\.[^"\\]*)*)"'
_JSON_TEXT, _JSON_SURFACE = re.compile(rb'{"text":' + _STRING), re.compile(rb'"surface":' + _STRING)


def corpora() -> list[Path]:
    return sorted(path for path in SHARED.glob("data/raw_*/*.txt.xz") if ".docs." not in path.name)


def from_full(line: bytes) -> str:
    return _ESCAPE.sub(rb"\1", b"".join(_SURFACE.findall(line))).decode()


def from_jsonl(line: bytes) -> str | None:
    """From the surfaces, if they agree with the text. Parsing every field is slow."""
    surfaces = b"".join(_JSON_SURFACE.findall(line.partition(b'],"expressions":[')[0]))
    return (
        json.loads(b'"%s"' % surfaces)
        if _JSON_TEXT.findall(line, endpos=len(surfaces) + 10) == [surfaces]
        else None
    )


def main() -> int:
    failures = 0
    for form in sys.argv[1:] or ["full", "jsonl"]:
        rebuild = {"full": from_full, "jsonl": from_jsonl}[form]
        for path in corpora():
            command = [
                sys.executable,
                "-m",
                "kywsd",
                "-threads",
                "1",
                "-tagmax",
                "1",
                "-out",
                form,
                str(path),
            ]
            characters = wrong = 0
            with (
                subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=1 << 20) as process,
                lzma.open(path) as raw,
            ):
                for given, printed in zip_longest(raw, process.stdout or ()):
                    line = (given or b"").decode().removesuffix("\n")
                    characters += len(line)
                    wrong += not given or not printed or rebuild(printed[:-1]) != line
            failures += wrong + bool(process.returncode)
            print(f"{form} {path.name}: {characters:,} characters, {wrong} lines differ", flush=True)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
