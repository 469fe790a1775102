"""Install kywsd as users do, with no compiler and no cache, and tag with it outside the checkout.

python .ci/check_install.py [wheel] [sdist] [git]

The git URL installs the last commit. The others are built from the files that git tracks, as they are now.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "KYWSD_MODEL")},
    **{"CC": "false", "CXX": "false", "PIP_DISABLE_PIP_VERSION_CHECK": "1"},
}


def run(folder, *command, text=""):
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT, input=text, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(scratch):
    """The wheel is made from the sdist. A copy keeps stale build output out of both."""
    for name in run(ROOT, "git", "ls-files", "-z").split("\0"):
        if (ROOT / name).is_file():
            (scratch / "source" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, scratch / "source" / name)
    run(scratch, sys.executable, "-m", "build", "--outdir", "dist", "source")
    return {"wheel": next(scratch.glob("dist/*.whl")), "sdist": next(scratch.glob("dist/*.tar.gz"))}


def check(requirement, folder):
    venv.create(folder)
    scripts = folder / ("Scripts" if os.name == "nt" else "bin")
    python = shutil.which("python", path=scripts)
    run(folder, sys.executable, "-m", "pip", "--python", python, "install", "--no-cache-dir", requirement)

    package = Path(run(folder, python, "-c", "import kywsd; print(kywsd.__path__[0])").strip())
    assert package.resolve().is_relative_to(folder.resolve()), package
    tracked = run(ROOT, "git", "ls-tree", "-r", "--name-only", "HEAD", "kywsd", "models").splitlines()
    missing = [name for name in tracked if not (package / name.removeprefix("kywsd/")).is_file()]
    assert not missing, f"not installed: {missing}"
    assert (package / "py.typed").is_file()

    for command in ([shutil.which("kywsd", path=scripts)], [python, "-m", "kywsd"]):
        line = json.loads(run(folder, *command, "-out", "jsonl", text="図書館で小鳥を見た\n"))
        assert "bird" in line["tokens"][3]["gloss"], line
        assert line["expressions"][0]["lemma"] == "図書館", line


def main():
    ways = sys.argv[1:] or ["wheel", "sdist", "git"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        requirements = {"git": f"git+{ROOT.as_uri()}", **(build(scratch) if ways != ["git"] else {})}
        for way in ways:
            check(requirements[way], scratch / way)
            print(f"installed from {way}")


if __name__ == "__main__":
    main()
