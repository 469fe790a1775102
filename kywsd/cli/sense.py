"""`kywsd sense`: look up the inventory."""

from __future__ import annotations

import json

from kywsd.cli.flags import ENCODE_FLAG, MODEL_FLAG, USERDICT_FLAG, Flag, parse_flags, refuse_overwriting
from kywsd.cli.models import load_model, model_files
from kywsd.cli.tables import table
from kywsd.errors import KywsdError, UsageError
from kywsd.tagger.tagger import Tagger
from kywsd.workflows.inventory import look_up

USAGE = """
usage: kywsd sense [flags] WORD|ID
List the senses of a word and its homographs, in any inflection; or of a sense id or an entry's number.
"""


def run(words: list[str]) -> None:
    flags = [MODEL_FLAG, Flag("-json", "", "print JSON Lines"), USERDICT_FLAG, ENCODE_FLAG]
    arguments = parse_flags(words, USAGE, flags, positional=1)
    if not arguments.positional:
        raise UsageError("name a word or a sense id, as in: kywsd sense 声")
    refuse_overwriting(None, model_files(arguments))
    senses = look_up(Tagger(load_model(arguments)), arguments.positional[0])
    if not senses:
        raise KywsdError(
            f"the model has no sense for {arguments.positional[0]!r}; `kywsd adapt` can teach one"
        )
    if arguments.json:
        print("\n".join(json.dumps(sense._asdict(), ensure_ascii=False) for sense in senses))
    else:
        rows = [[s.id, s.headword or "", s.reading or "", " ".join(s.pos), s.gloss or ""] for s in senses]
        print(table(rows, "<<<<<"))
