"""The engine's oracle: one gap or word at a time, in plain integers, from nothing but the stored arrays."""

import re
from functools import cache

from kywsd.engine.hashing import salt

MODULUS, BASE = 2**64, 0x9E3779B97F4A7C15
TYPE_SYMBOL, REACH = 1 << 28, 60


@cache
def scramble(value):
    key = value * BASE % MODULUS
    return (key ^ key >> 32) * 0xBF58476D1CE4E5B9 % MODULUS


def key_of(symbols):
    return sum(scramble(symbol) * pow(BASE, n, MODULUS) for n, symbol in enumerate(symbols)) % MODULUS


@cache
def rows_by_key(index):
    """Not through the perfect hash."""
    return {key: row for row, key in enumerate(index.keys.tolist()) if key}


def weight(table, key, lane):
    return int(table.rows[rows_by_key(table.index).get(key % MODULUS, 0), lane])


def gap_scores(model, symbols):
    """For each gap inside one line's symbols, which have their padding."""
    cuts, vocabulary, padding = model.segmenter, model.vocabulary, model.padding
    types = [TYPE_SYMBOL + (symbol >> 24) for symbol in symbols]
    masks, longest = {}, len(cuts.dictionary_weights) // 3
    for start in range(padding, len(symbols) - padding):
        for end in range(start + 1, min(start + 40, len(symbols) - padding) + 1):
            if row := rows_by_key(vocabulary.index).get(key_of(symbols[start:end])):
                for gap in range(start, end + 1):
                    edge = 0 if gap == start else 2 if gap == end else 1
                    place = gap, 3 * (min(end - start, longest) - 1) + edge
                    masks[place] = masks.get(place, 0) | int(vocabulary.dictionaries[row])
    for gap in range(padding + 1, len(symbols) - padding):
        score = cuts.bias
        for sequence, window, most in (
            (symbols, cuts.char_window, cuts.char_ngram),
            (types, cuts.type_window, cuts.type_ngram),
        ):
            for start in range(gap - window, gap + window):
                for end in range(start + 1, min(start + most, gap + window) + 1):
                    score += weight(cuts.ngrams, key_of(sequence[start:end]), cuts.window + start - gap)
        yield score + sum(int(row[masks.get((gap, n), 0)]) for n, row in enumerate(cuts.dictionary_weights))


class Line:
    """`spans` are its words, the padding at its end included; `pos` is each one's first tag."""

    def __init__(self, model, symbols, spans, pos):
        self.model, self.symbols, self.spans, self.pos = model, symbols, spans, pos

    def sees(self, word, other):
        if not 0 <= other < len(self.spans):
            return False
        (start, end), (other_start, other_end) = self.spans[word], self.spans[other]
        passed = self.spans[min(word, other) : max(word, other)]
        if any(chr(self.symbols[first] & 0x1FFFFF) in "。！？!?\n" for first, _ in passed):
            return False
        is_padding = other == len(self.spans) - 1
        return start - other_start <= REACH and other_end - end <= REACH - is_padding

    def property(self, name, word):
        (start, end), vocabulary = self.spans[word], self.model.vocabulary
        own = self.symbols[start:end]
        if name == "style":
            seen = [other for other in range(len(self.spans)) if self.sees(word, other)]
            return min(max(sum(self.property("leaning", other) for other in seen) // 16, -4), 3) + 5
        if name == "next":
            return self.property("word", min(word + 1, len(self.spans) - 1))
        if name in vocabulary.group_attributes:
            return int(vocabulary.group_attributes[name][self.property("group", word)])
        if name in vocabulary.attributes:
            return int(vocabulary.attributes[name][rows_by_key(vocabulary.index).get(key_of(own), 0)])
        if name in ("word", "types"):
            return key_of(own if name == "word" else [TYPE_SYMBOL + (symbol >> 24) for symbol in own])
        plain = {"first": own[0], "last": own[-1], "script": (own[0] >> 24) + 1, "length": min(len(own), 8)}
        return self.pos[word] + 2 if name == "pos" else plain[name]

    def value(self, level, atom, word):
        name, chain, offset = re.fullmatch(r"([a-z_]+)(?:@(\w+))?([+-]?\d+)?", atom).groups()
        (start, end), offset = self.spans[word], int(offset or 0)
        if name in ("head", "tail"):
            return self.symbols[start + offset - 1 if name == "head" else end - offset]
        if name in ("char", "type"):
            return self.symbols[end + offset - 1 if offset > 0 else start + offset] >> 24 * (name == "type")
        side = range(word + 1, len(self.spans)) if offset > 0 else range(word - 1, -1, -1)
        steps = [word, *(other for other in side if not chain or level.chains[chain][self.pos[other]])]
        is_seen = abs(offset) < len(steps) and self.sees(word, steps[abs(offset)])
        return self.property(name, steps[abs(offset)]) if is_seen else 0

    def scores(self, level, word, choice):
        """For each candidate of the word's choice."""
        choices, term, keys = level.choices, level.vectors, []
        for template in level.templates:
            values = [1, *(self.value(level, atom, word) for atom in template.split(":")[-1].split())]
            keys.append(sum(salt(f"{template.split(':')[0]} #{n}") * v for n, v in enumerate(values)))
        if term is not None:
            places = zip(term.first_rows.tolist(), term.atoms, strict=True)
            rows = [
                term.context_rows[first + self.value(level, atom, word)].tolist() for first, atom in places
            ]
            context = [sum(column) for column in zip(*rows, strict=True)]
        first_block = int(choices.block_bounds[choices.scorers[choice]])
        for candidate in range(choices.bounds[choice], choices.bounds[choice + 1]):
            score = int(choices.priors[candidate])
            for cell in choices.cells[:, candidate].tolist():
                if cell >= 0:
                    block_salt = int(choices.salts[first_block + cell // choices.lanes])
                    score += sum(
                        weight(level.weights, key + block_salt, cell % choices.lanes) for key in keys
                    )
            if term is not None:
                vector = term.tag_vectors[term.tag_rows[choices.tags[candidate]]].tolist()
                score += term.unit * sum(a * b for a, b in zip(context, vector, strict=True))
            yield score
