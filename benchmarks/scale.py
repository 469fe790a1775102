"""CPU time and peak memory on extreme input: python -m benchmarks.scale [WORD IN A CASE'S NAME ...]"""

from __future__ import annotations

import lzma
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import repeat

COMMAND = [sys.executable, "-m", "kywsd", "-threads", "1"]
_SENTENCE = "雨が降る。".encode()
_IN_PYTHON = (
    "import kywsd; text = '雨が降る。' * 2_000_000; assert sum(1 for _ in kywsd.tag(text)) == len(text)"
)
_REPEATED = {"kanji": "雨", "hiragana": "あ", "katakana": "ア", "digit": "1", "space": " "}
_REPEATED |= {"combining mark": "\u3099", "flag letter": "🇯", "half-width voicing mark": "ﾞ"}


def _news(megabytes: int) -> Iterator[bytes]:
    from benchmarks.lossless import corpora
    from kywsd.formats.lines import open_bytes

    with open_bytes(next(path for path in corpora() if "wikinews" in path.name)) as file:
        text = file.read(4 << 20)
    text = text[: text.rindex(b"\n") + 1]
    yield from repeat(text, round(megabytes * 1e6 / len(text)))


def _treebank(sentences: int) -> Iterator[bytes]:
    from benchmarks import SHARED

    with lzma.open(SHARED / "data" / "ud_japanese_gsd" / "r2.9" / "ja_gsd-ud-train.conllu.xz") as file:
        for line in file:
            yield line
            if not (sentences := sentences - (line == b"\n")):
                return


def cases() -> Iterator[tuple[str, list[str], Iterable[bytes]]]:
    for name, character in _REPEATED.items():
        yield f"1 MB of one {name}", COMMAND, [character.encode() * (10**6 // len(character.encode()))]
    yield "a million one-character lines", COMMAND, ["雨\n".encode() * 10**6]
    yield "100 MB of one digit", COMMAND, repeat(b"1" * 10**6, 100)
    yield "10 MB on one line", COMMAND, repeat(_SENTENCE * 6_667, 100)
    yield "100 MB on one line", COMMAND, repeat(_SENTENCE * 66_667, 100)
    yield "kywsd.tag on 10M characters", [sys.executable, "-c", _IN_PYTHON], []
    yield (
        "-in full, 400,000 words on one line",
        [*COMMAND, "-in", "full"],
        ["声/名詞 を/助詞 ".encode() * 200_000],
    )
    for count in 700, 7000:
        train = [*COMMAND[:3], "train", "-conllu", "/dev/stdin", "-model", os.devnull]
        yield f"training on {count:,} sentences", train, _treebank(count)
    yield "100 MB of news", COMMAND, _news(100)
    yield "1 GB of news", COMMAND, _news(1000)


def main() -> None:
    print("| input | exit status | CPU seconds | peak MB |\n|---|---|---|---|")
    for name, command, blocks in cases():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
            assert process.stdin is not None
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.writelines(blocks)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode, seconds = os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime
            print(f"| {name} | {process.returncode} | {seconds:.1f} | {usage.ru_maxrss >> 10} |", flush=True)


if __name__ == "__main__":
    main()
