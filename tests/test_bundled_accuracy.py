"""The bundled model keeps its floors, by a scorer that shares no code with it."""

import json
import os
import subprocess
import sys

import pytest

from kywsd.storage.model_file import bundled_model_path


@pytest.mark.parametrize(
    ("kind", "gold", "floors"),
    [
        ("senses", "eval/senses-mixed-dev.jsonl", {"all": 91.0}),
        ("senses", "eval/senses-tatoeba-test.jsonl", {"all": 86.0}),
        ("words", "data/ud_japanese_gsd/r2.9/ja_gsd-ud-test.conllu.xz", {"segmentation": 99.2, "pos": 98.0}),
    ],
)
def test_floors(shared, kind, gold, floors):
    command = [
        sys.executable,
        shared / "eval/score.py",
        kind,
        shared / gold,
        "--",
        sys.executable,
        "-m",
        "kywsd",
    ]
    scores = json.loads(subprocess.check_output(command).splitlines()[-1])
    assert all(scores[name] >= floor for name, floor in floors.items()), scores


def test_the_model_is_at_most_50_mb():
    assert os.path.getsize(bundled_model_path()) <= 50_000_000
