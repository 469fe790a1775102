"""XML that is safe to read: no entity expands to much, nothing external is fetched, and memory is bounded."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from html.entities import html5
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from kywsd.errors import InputError
from kywsd.formats.lines import PathLike, open_bytes, read_text

MAX_ENTITY_CHARACTERS = 256
MAX_ELEMENT_CHARACTERS = 4_000_000
"""For one record, such as a term or an instance, and for whatever lies between two."""
MAX_DEPTH = 100

_NESTED_ENTITY = re.compile("&(?!(?:amp|lt|gt|apos|quot);)")


class SafeParser:
    """An expat parser whose faults are InputErrors. Subclasses set the handlers of `parser`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.EntityDeclHandler = self._check_entity

    @property
    def origin(self) -> str:
        return f"{self.name}:{self.parser.CurrentLineNumber}"

    def parse(self, data: bytes | str) -> None:
        """No data mean the end of the file."""
        try:
            self.parser.Parse(data, not data)
        except expat.ExpatError as error:
            self.refuse(f"not well-formed XML: {expat.ErrorString(error.code)}")
        except (ValueError, LookupError) as error:  # An encoding that expat lacks.
            self.refuse(f"{error}; save the file as UTF-8")

    def refuse(self, message: str) -> NoReturn:
        raise InputError(message, self.origin) from None

    def _check_entity(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        too_rich = value is None or len(value) > MAX_ENTITY_CHARACTERS or _NESTED_ENTITY.search(value)
        if is_parameter or too_rich:
            self.refuse(f"entity {name} is refused: entities must be short, plain text")


def read_elements(
    path: PathLike, root: str, tags: Container[str], encoding: str = "utf-8"
) -> Iterator[tuple[str, Element]]:
    """Yield (`file:line`, element) for each outermost element with one of the tags.

    `encoding` overrides the file's own declaration. An external DTD may be named, but is not read.
    """
    reader = _ElementReader(os.fspath(path), root, tags)
    with open_bytes(path) as stream:
        for text in read_text(stream, reader.name, encoding):
            yield from reader.feed(text)
        yield from reader.feed("")


class _ElementReader(SafeParser):
    def __init__(self, name: str, root: str, tags: Container[str]) -> None:
        super().__init__(name)
        self.root, self.tags = root, tags
        self.complete: list[tuple[str, Element]] = []
        self.builder: TreeBuilder | None = None  # Of the wanted element that is open.
        self.opened_at = ""
        self.depth = self.opened_depth = 0
        self.markup_size = self.text_size = 0  # Apart, as entities make the text the longer.
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self._text
        self.parser.SkippedEntityHandler = self._undeclared_entity

    def feed(self, text: str) -> list[tuple[str, Element]]:
        self.markup_size += len(text)
        self.parse(text)
        self._check_size()
        complete, self.complete = self.complete, []
        return complete

    def _check_size(self) -> None:
        if max(self.markup_size, self.text_size) > MAX_ELEMENT_CHARACTERS:
            self.refuse(f"an element is over {MAX_ELEMENT_CHARACTERS:,} characters long")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth == 1 and tag != self.root:
            self.refuse(f"the root element is <{tag}>, not <{self.root}>")
        if self.depth > MAX_DEPTH:
            self.refuse(f"elements are nested over {MAX_DEPTH} deep")
        if self.builder is None and tag in self.tags:
            self.builder, self.opened_at, self.opened_depth = TreeBuilder(), self.origin, self.depth
        if self.builder is not None:
            self.builder.start(tag, attributes)

    def _end(self, tag: str) -> None:
        if self.builder is not None:
            element = self.builder.end(tag)
            if self.depth == self.opened_depth:
                self.complete.append((self.opened_at, element))
                self.builder = None
        if self.builder is None:
            self.markup_size = self.text_size = 0
        self.depth -= 1

    def _text(self, text: str) -> None:
        self.text_size += len(text)
        self._check_size()
        if self.builder is not None:
            self.builder.data(text)

    def _undeclared_entity(self, name: str, is_parameter: bool) -> None:
        """Corpora leave &eacute; and the like to an external DTD."""
        if f"{name};" not in html5:
            self.refuse(f"entity {name} is not declared in this file, and an external DTD is not read")
        self._text(html5[f"{name};"])
