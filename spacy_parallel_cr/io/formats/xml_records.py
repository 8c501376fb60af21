"""Stream the records of an XML file, and go on after one that is not well-formed."""

import re
import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from html.entities import html5
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from lxml import etree

from ...errors import InputError
from ..document import Document
from ..streams import Readable, check_record_size, name_source, open_source

Element: TypeAlias = etree._Element
# Takes a record and its place, and raises ValueError if the record is malformed.
RecordParser = Callable[[Element, str], Iterable[Document]]
_Found: TypeAlias = tuple[Element, int] | InputError

MAX_DEPTH = 256
_IS_TOO_DEEP = etree.XPath(f"boolean(.{'/*' * MAX_DEPTH})")
_CHUNK_SIZE = 1 << 16
_LONGEST_TAG = 64
_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z][\w.-]*);")
_START = re.compile(
    r"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*<(?:[\w.-]+:)?([\w.-]+)[\s/>]",
    re.DOTALL,
)


def find_root(text: str) -> str | None:
    """The name of the first element, if the text starts as XML does."""
    found = _START.match(text)
    return found[1] if found else None


class _Piece(NamedTuple):
    data: bytes
    line: int
    starts_record: bool


def read_xml_records(
    path: Readable, root: str, tags: Collection[str], parse: RecordParser
) -> Iterator[Document | InputError]:
    """The documents of each element in `tags`. A file that has none must have this `root`."""
    name = name_source(path)
    with open_source(path) as file:
        for record in _Records(_cut(file, tags, name), name, root, tags):
            if isinstance(record, InputError):
                yield record
                continue
            element, line = record
            place = f"{name}, line {line}"
            try:
                if _IS_TOO_DEEP(element):
                    raise ValueError(f"elements are nested more than {MAX_DEPTH} deep")
                _replace_entities(element)
                yield from parse(element, place)
            except ValueError as error:
                yield InputError(f"{place}: {error}.")
            _release(element)


def _cut(file: Any, tags: Collection[str], name: Path) -> Iterator[_Piece]:
    """The file in pieces, cut before whatever looks like the start of a record."""
    opening = re.compile(rb"<(?:%s)[\s>]" % "|".join(tags).encode())
    line, rest = 1, b""
    record_line, record_size = 1, 0
    while data := rest + (chunk := file.read1(_CHUNK_SIZE)):
        last_tag = data.rfind(b"<", -_LONGEST_TAG) if chunk else -1
        data, rest = (data, b"") if last_tag < 0 else (data[:last_tag], data[last_tag:])
        cuts = [found.start() for found in opening.finditer(data)]
        for number, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(data)])):
            if number:
                record_line, record_size = line, 0
            record_size += end - start
            check_record_size(record_size, f"{name}, line {record_line}")
            if start < end:
                yield _Piece(data[start:end], line, number > 0)
                line += data.count(b"\n", start, end)


class _Records:
    """Each record with its line. After a syntax error, a new parser starts at the next record."""

    def __init__(self, pieces: Iterator[_Piece], name: Path, root: str, tags: Collection[str]):
        self.pieces, self.name, self.root, self.tags = pieces, name, root, tags
        # What precedes the first record: the encoding, the entities and the open elements.
        self.prologue = b""
        self.has_record = False
        # The parser may need later records to see an error, so these are kept until it opens them.
        self.unopened: list[_Piece] = []
        self.queue: deque[_Piece] = deque()
        self.line_shift = 0
        self.open_line: int | None = None

    def __iter__(self) -> Iterator[_Found]:
        first, reported = None, None
        while True:
            try:
                yield from self._parse(first)
                return
            except etree.XMLSyntaxError as error:
                message = self._describe(error)
            if not self.has_record:
                raise InputError(message)
            is_between_records = self.open_line is None
            if not (is_between_records and message == reported):
                yield InputError(message)
            # A fault in a start tag is met again when that record is tried on its own.
            reported = message if is_between_records and self.unopened else None
            self.queue.extendleft(reversed(self.unopened))
            self.unopened = []
            first = next((piece for piece in iter(self._take, None) if piece.starts_record), None)
            if first is None:
                return

    def _take(self) -> _Piece | None:
        return self.queue.popleft() if self.queue else next(self.pieces, None)

    def _describe(self, error: etree.XMLSyntaxError) -> str:
        reason = " ".join(re.sub(r",? line \d+(, column \d+)?", "", error.msg).split())
        # An unclosed comment, for one, comes to light only in a later record.
        line = (self.unopened and self.open_line) or error.lineno or 1
        return f"{self.name}, line {line + self.line_shift}: not well-formed XML ({reason})."

    def _parse(self, first: _Piece | None) -> Iterator[_Found]:
        parser = etree.XMLPullParser(
            ("start", "end"),
            tag=[f"{{*}}{tag}" for tag in self.tags],
            resolve_entities=False,
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            # Its limit on a text is lower than ours on a document.
            huge_tree=True,
        )
        self.open_line = None
        if first:
            self.line_shift = first.line - 1 - self.prologue.count(b"\n")
            yield from self._feed(parser, self.prologue + first.data)
        for piece in iter(self._take, None):
            if piece.starts_record or self.unopened:
                self.unopened.append(piece)
            yield from self._feed(parser, piece.data)
            if self.has_record:
                self._warn_of_entities_in_attributes(piece.data)
            else:
                self.prologue += piece.data
                if len(self.prologue) > 256 * _CHUNK_SIZE:
                    raise self._refuse("at its start")
        root = parser.close()
        if not self.has_record and get_name(root) != self.root:
            raise self._refuse(f"in its <{get_name(root)}>")
        yield from self._report_entities(root.iter(etree.Entity))

    def _report_entities(self, entities: Iterable[Element]) -> Iterator[InputError]:
        for entity in entities:
            yield InputError(
                f"{self.name}: the entity &{entity.name}; between records is not expanded. "
                "Put its content in its place."
            )

    def _warn_of_entities_in_attributes(self, data: bytes) -> None:
        """The parser drops an undeclared one, and leaves no node to find it by."""
        for found in _ENTITY.finditer(data):
            in_tag = data.rfind(b"<", 0, found.start()) > data.rfind(b">", 0, found.start())
            if in_tag and not re.search(rb"<!ENTITY\s+%s\s" % found[1], self.prologue):
                name = found[1].decode()
                warnings.warn(f"{self.name}: &{name}; in an attribute is left out.", stacklevel=1)

    def _refuse(self, where: str) -> InputError:
        tag = next(iter(self.tags))
        return InputError(f"{self.name}: no <{tag}> {where}. Is it of another format? See --from.")

    def _feed(self, parser: etree.XMLPullParser, data: bytes) -> Iterator[_Found]:
        failure = None
        try:
            parser.feed(data)
        except etree.XMLSyntaxError as error:
            failure = error
        # lxml does not raise for an undeclared entity, though the parser has stopped at it.
        if not failure and (fatal := parser.feed_error_log.filter_from_fatals()):
            failure = etree.XMLSyntaxError(fatal[0].message, 0, fatal[0].line, 0)
        for event, element in parser.read_events():
            if event == "end":
                line, self.open_line = self.open_line or 1, None
                yield element, line + self.line_shift
            elif self.open_line is not None:
                raise etree.XMLSyntaxError("this record has no end tag", 0, self.open_line, 0)
            else:
                self.open_line, self.has_record, self.unopened = element.sourceline, True, []
                yield from self._report_entities(element.itersiblings(etree.Entity, preceding=True))
        if failure:
            raise failure


def _replace_entities(record: Element) -> None:
    """Put in the text of named characters and of plain internal entities, and refuse the rest."""
    entities = list(record.iter(etree.Entity))
    if not entities:
        return
    subset = record.getroottree().docinfo.internalDTD
    declared = {entity.name: entity for entity in subset.iterentities()} if subset else {}
    for entity in entities:
        if own := declared.get(entity.name):
            is_plain = own.system_url is None and not re.search("[<&]", own.content or "")
            text = (own.content or "") if is_plain else None
        else:
            # The DTDs of JATS and MathML name characters as HTML does.
            text = html5.get(f"{entity.name};")
        if text is None:
            raise ValueError(
                f"the entity &{entity.name}; is external, unknown or more than plain text, and is "
                "not expanded. Put its text in its place"
            )
        entity.tail = text + (entity.tail or "")
    etree.strip_elements(record, etree.Entity, with_tail=False)


def _release(record: Element) -> None:
    record.clear(keep_tail=True)
    node = record
    while (parent := node.getparent()) is not None:
        del parent[: parent.index(node)]
        node = parent


def get_name(element: Element) -> str:
    """The tag without its namespace."""
    return element.tag.rpartition("}")[2]
