"""The manual's examples give the output that it shows, and its links lead somewhere."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md"), *ROOT.glob("corpora/*.md")]
)


@pytest.mark.parametrize("name", ["README.md", "README.ja.md", "docs/python.md"])
def test_python_examples(name):
    failed, attempted = doctest.testfile(str(ROOT / name), module_relative=False, encoding="utf-8")
    assert attempted and not failed


@pytest.mark.parametrize("name", ["README.md", "README.ja.md"])
def test_shell_examples(name):
    page = (ROOT / name).read_text(encoding="utf-8")
    examples = re.findall(r"^\$ echo '(.*?)' \| kywsd(.*?)\n(.*?)(?=^\$ |^```)", page, re.S | re.M)
    assert examples
    for text, flags, shown in examples:
        command = [sys.executable, "-m", "kywsd", *shlex.split(flags)]
        assert subprocess.check_output(command, input=text.encode()).decode().strip() == shown.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
