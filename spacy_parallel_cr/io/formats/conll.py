"""Read CoNLL: a token a line with its tag last, and an empty line after each sentence."""

import json
import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ...errors import InputError
from ...mentions import Mention
from ..decoding import decode
from ..document import Document, Passage
from ..streams import Line, Readable, name_document, read_lines
from .labels import is_curie, split_ids
from .wording import OFFSET, is_offset

# IOB1, IOB2, IOBES and BILOU. Corpora with one type often leave it out.
TAG = re.compile(r"O(?:-.*)?|([BIESLU])(?:[-_](.+))?")
MARKER = re.compile(r"-DOCSTART-.*|###\w+:\s*(\S+)\s*|# *(?:doc_id|newdoc id) *= *(.*)")
# These follow the document's ID. The first release gave each a line of its own, and no offset.
_PASSAGE = re.compile(rf"(?:# )?passage = ({OFFSET}) ({OFFSET}) ?(\S*)")
_SPACE = re.compile(rf'(?:# )?space = (?:({OFFSET}) )?("(?: |\\[nrtf]|\\u[\da-f]{{4}})*")')
_LAYOUT = re.compile(r"\t(?=passage = |space = )")
# A file that marks no documents is cut into some of about this many characters.
PART_SIZE = 10_000
_LONGEST_GAP = 1_000_000


class _Builder:
    """Puts a document together, token by token."""

    def __init__(self, document_id: str, is_marked: bool) -> None:
        self.document = Document(document_id)
        self.is_marked = is_marked
        self.has_offsets = False
        self.error: InputError | None = None
        self.length = 0
        self._pieces: list[str] = []
        # The set, IDs, start and end of the mention that the next token may go on with.
        self._open: tuple[str, list[str], int, int] | None = None
        self._gap = ""
        # By offset, the white space that is not plain spaces.
        self._spaces: dict[int, str] = {}

    def end_sentence(self) -> None:
        self._close()
        self._gap = "\n" if self.length else ""

    def add_line(self, line: str, place: str) -> None:
        fields = [f.strip() for f in line.split("\t")] if "\t" in line else line.split()
        if found := _PASSAGE.fullmatch(line):
            self.document.passages.append(Passage(unquote(found[3]), int(found[1]), int(found[2])))
        elif found := _SPACE.fullmatch(line):
            self._spaces[int(found[1] or self.length)] = json.loads(found[2])
        elif re.match(r"# \w+ = ", line):
            return
        elif len(fields) > 1 and (tag := TAG.fullmatch(fields[-1])):
            self._add_token(fields, tag[1] or "O", tag[2] or "", place)
        elif not line.startswith("#"):
            raise InputError(
                f"{place}: expected a token first and a tag such as B-Gene or O last, "
                f"found {line[:60]!r}."
            )

    def _add_token(self, fields: list[str], position: str, label: str, place: str) -> None:
        self._append(self._spaces.pop(self.length, ""))
        token, start = fields[0], self.length + len(self._gap)
        has_offsets = len(fields) > 3 and fields[1].isdecimal() and fields[2].isdecimal()
        if has_offsets:
            if not (is_offset(fields[1]) and is_offset(fields[2])):
                raise InputError(f"{place}: an offset of {token!r:.40} is too large.")
            start, self.has_offsets = int(fields[1]), True
            if int(fields[2]) - start != len(token) or not 0 <= start - self.length < _LONGEST_GAP:
                raise InputError(
                    f"{place}: {token!r} cannot lie at {start}-{fields[2]}, as the text before it "
                    f"ends at {self.length}. Offsets must count from the document's start."
                )
        self._append(" " * (start - self.length) if has_offsets else self._gap)
        self._append(token)
        self._gap = " "
        set_name, ids = ("", [label]) if is_curie(label) else (unquote(label), [""])
        if has_offsets and len(fields) == 5 and not is_curie(label):
            # The first release wrote the IDs without a tag's letter.
            concepts = fields[3].removeprefix(f"{position}-")
            ids = [""] if fields[3] == fields[4] else split_ids(concepts)
        if position in "IEL" and self._open and self._open[:2] == (set_name, ids):
            start = self._open[2]
        else:
            self._close()
        self._open = None if position == "O" else (set_name, ids, start, self.length)
        if position in "ESLU":
            self._close()

    def _append(self, piece: str) -> None:
        self._pieces.append(piece)
        self.length += len(piece)

    def _close(self) -> None:
        if self._open:
            set_name, ids, start, end = self._open
            self.document.mentions += [Mention(((start, end),), set_name, i) for i in ids]
        self._open = None

    def finish(self) -> Document | InputError:
        self._close()
        self._append(self._spaces.pop(self.length, ""))
        ends = [passage.end for passage in self.document.passages]
        if any(end > self.length for end in ends):
            self.document.passages = []
        self.document.text = "".join(self._pieces)
        return self.error or self.document

    @property
    def is_empty(self) -> bool:
        return not (self.length or self._spaces or self.is_marked or self.error)


def read_conll(path: Readable) -> Iterator[Document | InputError]:
    for builder in _build(read_lines(path), name_document(path)):
        if not builder.is_empty:
            yield builder.finish()


def _build(lines: Iterable[Line], stem: str) -> Iterator[_Builder]:
    builder, count, is_cut = _Builder(stem, False), 0, True
    for place, data in lines:
        try:
            line = decode(data, place).strip()
            first, *layout = _LAYOUT.split(line) if line.startswith("#") else [line]
            marker = MARKER.fullmatch(first)
            is_cut &= not (marker or builder.has_offsets)
            if marker or (is_cut and not line and builder.length > PART_SIZE):
                count += not builder.is_empty
                yield builder
                named = marker and unquote(marker[1] or marker[2] or "")
                builder = _Builder(named or f"{stem}-{count + 1}", bool(named))
                for comment in layout:
                    builder.add_line(comment, place)
            elif line:
                builder.add_line(line, place)
            else:
                builder.end_sentence()
        except InputError as error:
            builder.error = builder.error or error
    yield builder
