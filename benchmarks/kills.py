"""Kill training, adapting and the server at random moments: python -m benchmarks.kills [TIMES]

Each run is forked with its imports done, so that kills land in the work rather than in start-up.
Every other one is aimed at the writing of the model. One run in five more gets Ctrl-C instead.
"""

from __future__ import annotations

import json
import os
import random
import re
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from importlib import import_module
from pathlib import Path

import kywsd
from kywsd.cli.main import main as command

_CORPUS = "小鳥/名詞/bird の/助詞/0 声/名詞/voice\n国民/名詞/nation の/助詞/0 声/名詞/opinion\n"
_IMPORTED = ("cli.train", "cli.adapt", "cli.serve", "web.app")


def start(words: list[str], log: Path) -> int:
    log.write_bytes(b"")
    if not (child := os.fork()):
        status = 70
        try:
            for stream in 1, 2:
                os.dup2(os.open(log, os.O_WRONLY | os.O_APPEND), stream)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            status = command(words)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(status)
    return child


def finish(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def is_running(child: int) -> bool:
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None


def drafts(folder: Path) -> set[Path]:
    return set(folder.glob(".*"))


def kill_writer(words: list[str], folder: Path, times: int, sent: int) -> Counter[str]:
    """Runs that end before their signal comes are not counted."""
    model, log, old, outcomes = (
        folder / "model",
        folder / "log",
        (folder / "base").read_bytes(),
        Counter[str](),
    )
    words = [*words, "-model", str(model)]
    model.write_bytes(old)
    began = time.monotonic()
    assert finish(start(words, log)) == 0, log.read_text()
    seconds, new = time.monotonic() - began, model.read_bytes()
    assert new != old
    while outcomes.total() < times:
        model.write_bytes(old)
        earlier, child = drafts(folder), start(words, log)
        if outcomes.total() % 2:
            while is_running(child) and drafts(folder) <= earlier:
                time.sleep(0.0001)
            time.sleep(random.random() * 0.001)
        else:
            time.sleep(0.002 + random.random() * seconds)
        os.kill(child, sent)
        status, left = finish(child), drafts(folder) - earlier
        assert model.read_bytes() in (old, new) and len(drafts(folder)) <= 1
        if sent == signal.SIGINT:
            assert not log.read_text() and not left, log.read_text()
        if status:
            outcomes[
                "while writing" if left else "old model" if model.read_bytes() == old else "new model"
            ] += 1
    assert finish(start(words, log)) == 0 and not drafts(folder)
    return outcomes


def kill_server(folder: Path, times: int, sent: int) -> Counter[str]:
    labels, log, saved, outcomes = folder / "labels.jsonl", folder / "log", folder / "saved", Counter[str]()
    words = ["serve", "-port", "0", "-model", f"{folder}/base", "-labels", str(labels), "-save", str(saved)]
    allowed: dict[str, set[str]] = {}
    labels.write_bytes(b"")
    for run in range(times + 1):
        child = start(words, log)
        while not (port := re.search(r":(\d+)/", log.read_text())):
            assert is_running(child), log.read_text()
            time.sleep(0.005)
        killer = threading.Timer(random.random() * 0.3 * (run < times), os.kill, (child, sent))
        try:
            found = {row["text"]: row["sense"] for row in map(json.loads, labels.read_bytes().splitlines())}
            assert all(found.get(text) in senses for text, senses in allowed.items()) and not drafts(folder)
            assert not saved.exists() or kywsd.load(saved).tag("声")
        finally:
            killer.start()
        with suppress(OSError, HTTPException):
            while run < times:
                # Answering again rewrites the file; a first answer is appended.
                text, sense = f"{random.randrange(200):03}の声", f"sense{random.randrange(3)}"
                allowed.get(text, set()).add(sense)
                if _post(int(port[1]), "label", {"text": text, "start": 4, "end": 5, "sense": sense}):
                    allowed[text] = {sense}
                    outcomes["labels acknowledged"] += 1
                if random.random() < 0.05:
                    outcomes["models saved"] += _post(int(port[1]), "adapt", {})
        killer.join()
        finish(child)
        assert "Traceback" not in log.read_text(), log.read_text()
        outcomes["while writing"] += bool(drafts(folder))
    return outcomes


def _post(port: int, route: str, body: dict[str, object]) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("POST", f"/api/{route}", json.dumps(body), {"Content-Type": "application/json"})
        return connection.getresponse().status == 200
    finally:
        connection.close()


def main() -> None:
    times = int(sys.argv[1]) if sys.argv[1:] else 100
    random.seed(1)
    for module in _IMPORTED:
        import_module(f"kywsd.{module}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "corpus").write_bytes(_CORPUS.encode())
        (folder / "more").write_bytes("町/名詞/town の/助詞/0 声/名詞/cry\n".encode())
        kywsd.train(full=folder / "corpus").save(folder / "base")
        train = ["train", "-full", f"{folder}/corpus", "-full", f"{folder}/more"]
        adapt = ["adapt", "-quiet", "-base", f"{folder}/model", "-full", f"{folder}/more"]
        for sent, count in (signal.SIGKILL, times), (signal.SIGINT, max(1, times // 5)):
            for words in train, adapt:
                print(words[0], sent.name, count, dict(kill_writer(words, folder, count, sent)), flush=True)
            print("serve", sent.name, count, dict(kill_server(folder, count, sent)), flush=True)


if __name__ == "__main__":
    main()
