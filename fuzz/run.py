"""Fuzz each parser in turn with atheris: python -m fuzz.run FOLDER [-seconds N] [TARGET ...]

FOLDER keeps each target's corpus, its findings, and the CPU time that it has had in all runs.
"""

from __future__ import annotations

import argparse
import os
import resource
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["kywsd"]):
    from fuzz import model_targets, text_targets
    from kywsd.errors import KywsdError

    # The package imports these late, when they would no longer be instrumented.
    for late in "formats.conllu", "formats.kaf", "storage.kytea.translate", "tagger.tagger", "tagger.ranking":
        import_module(f"kywsd.{late}")

MEMORY_CAP, SLOW_SECONDS = 2 << 30, 5
SPELL_SECONDS = 100
"""Then a fresh process takes over the corpus, since instrumented code leaks memory."""
TARGETS = text_targets.TARGETS | model_targets.TARGETS


def fuzz(name: str, folder: Path, scratch: str, seconds: int) -> None:
    """Never returns. Goes on after a finding, and keeps the shortest input for each line that raises."""
    target, corpus = TARGETS[name], folder / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    (corpus / "seed").write_bytes(target.seed)
    path = Path(scratch) / f"input{target.suffix}"

    def attempt(data: bytes) -> None:
        # libFuzzer's own limits are in wall time, which a busy machine would use up.
        if (start := time.process_time()) > seconds:
            os._exit(0)
        path.write_bytes(data)
        try:
            target.read(path)
        except KywsdError:
            pass
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            frame = next(frame for frame in frames[::-1] if not frame.filename.startswith(sys.prefix))
            finding = folder / f"finding-{name}-{Path(frame.filename).stem}-{frame.lineno}"
            if not finding.exists() or len(data) < finding.stat().st_size:
                finding.write_bytes(data)
                finding.with_suffix(".txt").write_text(traceback.format_exc(), errors="backslashreplace")
        if time.process_time() - start > SLOW_SECONDS:
            (folder / f"finding-{name}-slow").write_bytes(data)

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    os.dup2(os.open(folder / f"{name}.log", os.O_WRONLY | os.O_CREAT | os.O_APPEND), 2)
    flags = ["-timeout=900", "-report_slow_units=900", f"-artifact_prefix={folder}/finding-{name}-"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], attempt)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("targets", nargs="*", help=" ".join(TARGETS))
    parser.add_argument("-seconds", type=int, default=600, help="of CPU time, for each target")
    arguments = parser.parse_intermixed_args()
    for name in arguments.targets or TARGETS:
        for done in range(0, arguments.seconds, SPELL_SECONDS):
            with tempfile.TemporaryDirectory() as scratch:
                if not (child := os.fork()):
                    fuzz(name, arguments.folder, scratch, min(SPELL_SECONDS, arguments.seconds - done))
                _, status, usage = os.wait4(child, 0)
            with open(arguments.folder / "cpu-seconds.tsv", "a") as record:
                print(name, round(usage.ru_utime + usage.ru_stime, 1), status, sep="\t", file=record)
    findings = sorted(arguments.folder.glob("finding-*"))
    print(*findings or ["no findings"], sep="\n")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
