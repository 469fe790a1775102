"""The report as a page with no scripts. Everything that came from the text is escaped."""

from __future__ import annotations

from html import escape

from kywsd.workflows.variants.report import GRADES, Report, SpellingReport, WordReport

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Spellings</title>
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.6 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
details { border-top: 1px solid #8884; padding: .3rem 0; }
summary { cursor: pointer; }
small { opacity: .75; margin-left: .7rem; }
table { border-collapse: collapse; width: 100%; margin: .5rem 0; }
th, td { text-align: left; vertical-align: top; padding: .3rem .6rem; overflow-wrap: anywhere; }
th, td:nth-child(-n+3) { white-space: nowrap; }
nav a { margin-right: 1rem; }
</style>
<h1>Spellings</h1>
"""
_COLUMNS = "".join(f"<th>{name}" for name in ("Spelling", "Count", "Recall", "Clues (α)", "Examples"))


def page_of(report: Report) -> str:
    by_grade = {grade: [word for word in report.words if word.grade == grade] for grade in GRADES}
    links = "".join(f'<a href="#{g}">{g} ({len(words):,})</a>' for g, words in by_grade.items() if words)
    parts = [_HEAD, f"<p>{escape(report.summary())}.</p>\n<nav>{links}</nav>\n"]
    for grade, words in by_grade.items():
        if words:
            parts += [f'<h2 id="{grade}">{grade.title()}: {GRADES[grade]}</h2>\n', *map(_word, words)]
    return "".join([*parts, "</html>\n"])


def _word(word: WordReport) -> str:
    figures = (
        f"{word.occurrences:,} uses, accuracy {word.accuracy:.2f}, commonest spelling {word.baseline:.2f}"
    )
    return (
        f'<details><summary><b lang="ja">{escape(word.name)}</b><small>{figures}</small></summary>\n'
        f"<table><tr>{_COLUMNS}\n{''.join(map(_row, word.spellings))}</table></details>\n"
    )


def _row(one: SpellingReport) -> str:
    clues = "<br>".join(f"{escape(clue.feature)}<small>{clue.alpha:.2f}</small>" for clue in one.clues)
    examples = "<br>".join("{}<mark>{}</mark>{}".format(*map(escape, example)) for example in one.examples)
    cells = escape(one.spelling), f"{one.occurrences:,}", f"{one.recall:.2f}", clues, examples
    return f'<tr lang="ja">{"".join(f"<td>{cell}" for cell in cells)}\n'
