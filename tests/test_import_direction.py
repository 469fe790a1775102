"""Each package imports only from those before it."""

import ast
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "kywsd"
LAYERS = [
    *(["errors"], ["text"], ["formats"], ["engine"], ["storage"], ["tagger"], ["training"], ["workflows"]),
    ["cli", "web", "integrations", "__init__", "__main__"],
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def imported_by(path):
    """Dotted names, those inside functions and for type checking too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_no_package_imports_a_later_one():
    faults = []
    for path in PACKAGE.rglob("*.py"):
        rank = RANKS[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
        for name in imported_by(path):
            top, part, *_ = [*name.split("."), ""]
            # Anything else from the top level is the public surface, which reaches every layer.
            is_later = top == "kywsd" and part != "__version__" and RANKS.get(part, len(LAYERS) - 1) > rank
            if is_later or top in ("corpora", "benchmarks", "tests"):
                faults.append(f"{path.relative_to(PACKAGE)} imports {name}")
    assert not faults


def test_tagging_imports_no_library_but_numpy_and_nothing_of_training():
    code = (
        "import sys; old = set(sys.modules); import kywsd;"
        "kywsd.tag('\\u56f3\\u66f8\\u9928').expressions; print(*set(sys.modules) - old)"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    libraries = {name.split(".")[0] for name in names} - set(sys.stdlib_module_names)
    assert {name for name in libraries if not name.startswith(("_", "cython"))} == {"kywsd", "numpy"}
    assert max(RANKS[name.split(".")[1]] for name in names if name.startswith("kywsd.")) == RANKS["tagger"]
