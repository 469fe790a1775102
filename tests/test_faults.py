"""Killed processes, Ctrl-C, failed writes and colliding keys."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kywsd
from benchmarks.hashes import colliding_words, thue_morse
from fuzz.model_targets import DATA
from kywsd.engine.vocabulary import WordKeys
from kywsd.text.alphabet import standard_alphabet

COMMAND = [sys.executable, "-m", "kywsd"]
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, waitid and resource limits")


@posix
def test_kills_lose_no_model_and_no_label():
    pytest.importorskip("flask", reason="needs the web extra")
    root = Path(__file__).parents[1]
    ended = subprocess.run([sys.executable, "-m", "benchmarks.kills", "4"], cwd=root, capture_output=True)
    assert (ended.returncode, ended.stderr.decode()) == (0, "") and ended.stdout.count(b"SIG") == 6


_AFTER_A_DEAD_FORK = """
import os, sys, kywsd, tqdm
lock = tqdm.tqdm.get_lock()
if not os.fork():
    lock.acquire()
    os._exit(0)
os.wait()
print(kywsd.train(full=sys.argv[1]).tag("声から")[0].pos, flush=True)
os._exit(0)
"""


@posix
def test_training_does_not_wait_for_a_worker_that_died_with_the_progress_bars_lock(save):
    words = [sys.executable, "-c", _AFTER_A_DEAD_FORK, save("声/名詞 から/助詞", "corpus")]
    assert subprocess.run(words, capture_output=True, timeout=60).stdout.decode() == "名詞\n"


@posix
def test_ctrl_c_is_quiet():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(COMMAND, **pipes, preexec_fn=lambda: signal.signal(2, signal.SIG_DFL)) as process:
        for _ in range(3):  # Later lines go to other threads.
            process.stdin.write("声\n".encode())
            process.stdin.flush()
            process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@posix
def test_a_failed_write_leaves_the_old_model_and_no_draft(tmp_path):
    import resource

    (tmp_path / "model").write_bytes(b"old")
    ended = subprocess.run(
        [*COMMAND, "convert", DATA / "format1.mod", tmp_path / "model"],
        capture_output=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
    )
    assert ended.returncode == 1 and ended.stderr.startswith(b"kywsd: cannot write")
    assert os.listdir(tmp_path) == ["model"] and (tmp_path / "model").read_bytes() == b"old"


@pytest.mark.parametrize("length", [128, 1024, 2048])
def test_colliding_words_break_nothing(tmp_path, length):
    pair = colliding_words() if length == 128 else (thue_morse("ab", length), thue_morse("ba", length))
    keys = WordKeys.of(pair, standard_alphabet()).keys
    assert pair[0] != pair[1] and len(np.unique(keys)) == 1 and len(pair[0]) == length
    corpus = tmp_path / "corpus"
    corpus.write_bytes(
        "".join(f"{w}/名詞/s{n} の/助詞/0 声/名詞/v{n}\n" for n, w in enumerate(pair)).encode()
    )
    trained = kywsd.train(full=corpus)
    adapted = kywsd.adapt(trained, full=corpus) if length < 256 else trained  # It refuses longer words.
    for tagger in trained, adapted, kywsd.load():
        for word, sentence in zip(pair, tagger.tag_many(word + "の声" for word in pair), strict=True):
            assert "".join(token.surface for token in sentence) == word + "の声"
