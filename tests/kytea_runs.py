"""Running our command and KyTea's on the same files, and comparing what they print."""

import lzma
import re
import subprocess
import sys

import pytest

from kywsd.cli.main import main

_NUMBERS = re.compile(r"[-+0-9.e &|]+")


def read(path):
    """A golden file, which may be stored compressed."""
    return (
        path.read_bytes()
        if path.exists()
        else lzma.decompress(path.with_name(path.name + ".xz").read_bytes())
    )


def run_kywsd(folder, arguments, data, status=0):
    source, target = folder / "input", folder / "output"
    source.write_bytes(data)
    target.write_bytes(b"")
    assert main([*map(str, arguments), str(source), str(target)]) == status
    return target.read_bytes()


def run_kytea(shared, arguments, data):
    pytest.importorskip("Mykytea")
    command = [sys.executable, shared / "kytea" / "kytea_wheel.py", "run", *arguments]
    return subprocess.run(command, input=data, check=True, stdout=subprocess.PIPE).stdout


def assert_agrees(ours, theirs):
    """Lines of confidences are within 1e-4, and all other lines are the same."""
    for our_line, their_line in zip(ours.split("\n"), theirs.split("\n"), strict=True):
        if our_line != their_line and _NUMBERS.fullmatch(their_line):
            our_parts, their_parts = (re.split(r"([ &|]|(?<!e)\+)", line) for line in (our_line, their_line))
            assert our_parts[1::2] == their_parts[1::2]
            expected = pytest.approx(list(map(float, their_parts[::2])), abs=1e-4)
            assert list(map(float, our_parts[::2])) == expected
        else:
            assert our_line == their_line
