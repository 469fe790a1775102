"""Runs the commands of docs/repair.md. Scores depend on the model, so only the answers are compared."""

import re
import shlex
from pathlib import Path

from kywsd.cli.main import main

PAGE = (Path(__file__).parents[1] / "docs" / "repair.md").read_text(encoding="utf-8")
_ANSWER = re.compile(r"^.*【.*】.*  level 2: \S+$", re.M)


def test_the_page_repairs_its_wrong_answer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("labels.jsonl").write_text(re.search(r"```jsonl\n(.*?)```", PAGE, re.S)[1], encoding="utf-8")
    answers = []
    for command, shown in re.findall(r"```console\n\$ kywsd (.*?)\n(.*?)```", PAGE, re.S):
        assert main(shlex.split(command)) == 0
        printed = capsys.readouterr().out
        assert _ANSWER.findall(printed) == _ANSWER.findall(shown)
        answers += [line.split()[-1] for line in _ANSWER.findall(printed)]
        if command.startswith("sense"):
            assert "1310530-1" in printed and "git-branch" not in printed
    assert answers == ["1310530-1", "git-branch", "1310530-1"]
