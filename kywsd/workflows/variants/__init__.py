"""Choosing between spellings of a word: raw text is its own labelled data, once the spelling is hidden."""
