"""BioNLP stand-off as in the CRAFT shared task: a file for each document and annotation set."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

from ..errors import InputError
from ..mentions import Mention, group_by_set
from .document import Document
from .streams import decode, read_lines

SUFFIX = ".bionlp"
_LINE = re.compile(r"T\S*\s+(\S+)\s+(\d+ +\d+(?: *; *\d+ +\d+)*) *;? *(?:\t.*)?")
_UNSAFE_IN_FILE_NAME = re.compile(r'^\.|[%/\\:*?"<>|\x00-\x1f]')


def render_bionlp(document: Document) -> dict[Path, str]:
    """The document's files by relative path. A line has no set, so several get a folder each."""
    by_set = group_by_set(document.mentions)
    sets = list(dict.fromkeys([*(document.sets or ()), *by_set])) or [""]
    file_name = _escape(document.id) + SUFFIX
    return {
        Path(_escape(name) if len(sets) > 1 else "", file_name): "".join(
            _render_line(number, mention, document.text)
            for number, mention in enumerate(by_set[name], 1)
        )
        for name in sets
    }


def _render_line(number: int, mention: Mention, text: str) -> str:
    offsets = ";".join(f"{start} {end}" for start, end in mention.fragments)
    words = " ... ".join(re.sub(r"[\s\0]", " ", text[a:b]) for a, b in mention.fragments)
    return f"T{number}\t{mention.id} {offsets}\t{words}\n"


def _escape(name: str) -> str:
    return _UNSAFE_IN_FILE_NAME.sub(lambda found: quote(found[0], "").replace(".", "%2E"), name)


def name_folder_set(path: Path, root: Path) -> str:
    """The set of a file found under `root`: the name of its sub-folder, if it is in one."""
    return unquote(path.relative_to(root).parent.name)


def read_bionlp(path: Path) -> Iterator[Document]:
    """The file's one document. It has no text, and its mentions have no set."""
    mentions = []
    for place, data in read_lines(path):
        line = decode(data, place).strip()
        if line and not line.startswith("#"):
            mentions.append(_parse_line(line, place))
    yield Document(unquote(path.stem), mentions=mentions)


def _parse_line(line: str, place: str) -> Mention:
    found = _LINE.fullmatch(line)
    if not found:
        raise InputError(
            f"{place}: expected 'T1<TAB>ID start end[;start end]<TAB>text', found {line[:60]!r}."
        )
    offsets = [int(offset) for offset in re.findall(r"\d+", found[2])]
    fragments = tuple(sorted(zip(offsets[::2], offsets[1::2])))
    if any(start >= end for start, end in fragments):
        raise InputError(f"{place}: a span needs a start and a later end, found {found[2]!r}.")
    return Mention(fragments, "", found[1])
