"""Speed and memory, each as a ratio to a peer in the same run.

python -m benchmarks.speed REFERENCE [--only GROUP ...] [--training] [--chart docs/images/speed.png]

REFERENCE is the folder that kytea/reference.py wrote. Needs the `bench` extra, on Linux.
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.speed import commands, interfaces, peers, resources
from benchmarks.speed.stages import stages
from benchmarks.speed.timing import Bench, Row

_AGAINST_PEERS = {
    "kytea": peers.against_kytea,
    "genres": peers.by_genre,
    "tokens": peers.reading_tokens,
    "start": resources.start_up,
    "large": resources.large_input,
    "training": resources.training,
}
_AGAINST_PLAIN = {
    "formats": commands.formats,
    "subcommands": commands.subcommands,
    "library": interfaces.library,
    "server": interfaces.server,
    "integrations": interfaces.integrations,
}
_GROUPS = [*_AGAINST_PEERS, *_AGAINST_PLAIN, "stages"]
_CHARACTERS_PER_MEGABYTE = 340_000
_CHARTED_PEERS = ("KyTea wheel", "Vaporetto", "fugashi `parse`", "fugashi's words", "SudachiPy", "Janome")


def _print(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def peer_table(rows: Iterable[Row]) -> list[Row]:
    print("\n| job | peer | kywsd | peer's | unit | times as fast |\n|---|---|--:|--:|---|--:|")
    printed = []
    for row in rows:
        ratio = "" if row.unit == "MB" else f"{row.theirs / row.ours:.2f}"
        _print(row.job, row.peer, _figure(row.ours), _figure(row.theirs), row.unit, ratio)
        printed.append(row)
    return printed


def plain_table(rows: Iterable[Row]) -> None:
    print("\n| job | its cost | plain tagging's | unit | times as long |\n|---|--:|--:|---|--:|")
    for row in rows:
        _print(row.job, _figure(row.ours), _figure(row.theirs), row.unit, f"{row.ours / row.theirs:.1f}")


def chart(rows: list[Row], path: str) -> None:
    import matplotlib.pyplot as plt

    shown = [row for row in rows if row.peer in _CHARTED_PEERS and row.unit != "MB"][::-1]
    figure, axes = plt.subplots(figsize=(10, 1 + 0.3 * len(shown)), layout="constrained")
    bars = axes.barh(
        [f"{r.job} / {r.peer}".replace("`", "") for r in shown], [r.theirs / r.ours for r in shown]
    )
    axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.axvline(1, color="grey")
    axes.set(xlabel="times as fast as the peer")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("reference", type=Path)
    parser.add_argument("--only", nargs="+", choices=_GROUPS, metavar="GROUP", help=" ".join(_GROUPS))
    parser.add_argument("--training", action="store_true", help="add that group, which takes three minutes")
    parser.add_argument("--characters", type=int, default=2_000_000, help="of a text; slow jobs get a part")
    parser.add_argument("--megabytes", type=int, default=100, help="for the groups kytea and large")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each job; the longest get at most 2")
    parser.add_argument("--chart")
    arguments = parser.parse_args()
    chosen = set(arguments.only or set(_GROUPS) - {"training"}) | (
        {"training"} if arguments.training else set()
    )
    large = arguments.megabytes * _CHARACTERS_PER_MEGABYTE
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.reference, Path(folder), arguments.characters, large, arguments.rounds)
        if groups := [group for name, group in _AGAINST_PEERS.items() if name in chosen]:
            rows = peer_table(row for group in groups for row in group(bench))
            if arguments.chart:
                chart(rows, arguments.chart)
        if groups := [group for name, group in _AGAINST_PLAIN.items() if name in chosen]:
            plain_table(row for group in groups for row in group(bench))
        if "stages" in chosen:
            print(
                "\n" + ", ".join(f"{stage} {cost:.0f}" for stage, cost in stages(bench).items()) + " ns/char"
            )


if __name__ == "__main__":
    main()
