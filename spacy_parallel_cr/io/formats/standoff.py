"""Read brat and BioNLP stand-off: a text file, and files of annotations that point into it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from ...errors import InputError
from ...mentions import Fragments, Mention
from ..decoding import decode
from ..document import Described, Document
from ..streams import (
    GZIP_SUFFIX,
    NO_OPTIONS,
    Input,
    Readable,
    ReadOptions,
    name_document,
    name_source,
    read_lines,
    strip_gzip,
    to_input,
)
from .attributes import parse_attributes
from .labels import NO_ID, is_curie
from .text import read_text
from .wording import break_lines, check_wording, parse_fragments

TEXT_SUFFIX, BRAT_SUFFIX, CRAFT_SUFFIX = ".txt", ".ann", ".bionlp"
BIONLP_SUFFIXES = (CRAFT_SUFFIX, ".a1", ".a2")
SUFFIXES = (BRAT_SUFFIX, *BIONLP_SUFFIXES)
SPAN_LINE = re.compile(r"(T\S*)\s+(\S+)\s+(\d+ +\d+(?: *; *\d+ +\d+)*) *;? *(?:\t(.*)| (\D.*))?")
_LINK_LINE = re.compile(r"N\S*\s+\S+\s+(?:Annotation:)?(\S+)\s+(?:Referent:)?([^\t]+)(?:\t(.*))?")
# Without a value, an attribute is true. BioNLP's modifiers are the same.
_ATTRIBUTE_LINE = re.compile(r"[AM]\d\S*\s+(\S+)\s+(T\S*)(?:\s+(.+))?")
# brat takes no ID without a database's name, and no fragment with a line end.
NO_DATABASE, UNBROKEN = "ID:", "Unbroken: "
_UNBROKEN_LINE = re.compile(rf"#\d+\tAnnotatorNotes (T\d+)\t{UNBROKEN}([\d ;]+)")
# Relations, events and their attributes, equivalences and notes.
_OTHER_LINE = re.compile(r"[REAM]\d\S*\s|\*\s|#")


class Bundle(NamedTuple):
    """The files of one document. Each file of annotations comes with the set of its folder."""

    text: Path | None
    annotations: dict[Path, str]

    @property
    def files(self) -> list[Path]:
        return [*filter(None, [self.text]), *self.annotations]


class _Span(NamedTuple):
    key: str
    fragments: Fragments
    label: str
    quoted: str


class _Lines(NamedTuple):
    spans: list[_Span]
    # By a span's key: the names of its concepts by ID, and its attributes as they are written.
    links: defaultdict[str, dict[str, str]]
    attributes: defaultdict[str, list[tuple[str, str]]]


def get_suffix(path: Path) -> str:
    return strip_gzip(path).suffix.lower()


def gather_bundles(files: Iterable[Path], folder: Path) -> list[Bundle]:
    """The stand-off documents among the files that were found under a folder."""
    files = list(files)
    texts = {(f.parent, name_document(f)): f for f in files if get_suffix(f) == TEXT_SUFFIX}
    groups: defaultdict[tuple[Path, str], dict[Path, str]] = defaultdict(dict)
    for file in files:
        key, set_name = (file.parent, name_document(file)), ""
        if get_suffix(file) == CRAFT_SUFFIX and file.parent != folder:
            set_name = unquote(file.parent.name)
            key = key if key in texts else (file.parent.parent, key[1])
        if get_suffix(file) in SUFFIXES:
            groups[key][file] = set_name
    return [Bundle(texts.get(key), annotations) for key, annotations in groups.items()]


def find_bundle(path: Path) -> Bundle:
    """The document of one named file, whose other files lie beside it."""

    def find(*suffixes: str) -> list[Path]:
        names = [name_document(path) + s + end for s in suffixes for end in ("", GZIP_SUFFIX)]
        return [file for name in names if (file := path.with_name(name)).is_file()]

    suffix = get_suffix(path)
    if suffix == TEXT_SUFFIX:
        return Bundle(path, dict.fromkeys(find(*SUFFIXES), ""))
    annotations = [path, *find(".a1", ".a2")] if suffix in (".a1", ".a2") else [path]
    return Bundle(next(iter(find(TEXT_SUFFIX)), None), dict.fromkeys(annotations, ""))


def read_standoff(source: Readable) -> Iterator[Document]:
    path, options, _ = to_input(source)
    return read_bundle(find_bundle(path), options)


def read_standoff_text(source: Readable) -> Iterator[Document]:
    path, options, _ = to_input(source)
    text = find_bundle(path).text
    if text is None:
        raise InputError(f"{name_source(path)}: there is no {TEXT_SUFFIX} file beside it.")
    return read_bundle(Bundle(text, {}), options)


def read_bundle(bundle: Bundle, options: ReadOptions = NO_OPTIONS) -> Iterator[Document]:
    """The one document. Without a text file it has no text, and offsets cannot be checked."""
    text = next(read_text(Input(bundle.text, options))).text if bundle.text else None
    # The .a1 and .a2 files of a document share their numbering.
    scopes: defaultdict[object, list[Path]] = defaultdict(list)
    for file in bundle.annotations:
        scopes[None if get_suffix(file) in (".a1", ".a2") else file].append(file)
    described = [
        (mention._replace(set=mention.set or bundle.annotations[files[0]]), attributes)
        for files in scopes.values()
        for mention, attributes in _read_mentions([Input(file, options) for file in files], text)
    ]
    yield Document(unquote(name_document(bundle.files[0])), text or "").with_mentions(described)


def read_quoted_mentions(files: list[Path]) -> list[Mention]:
    """Each span line unchecked, with the words that it quotes as the mention's name."""
    spans = _read_lines(files, None).spans
    return [Mention(span.fragments, unquote(span.label), name=span.quoted) for span in spans]


def _read_lines(files: Sequence[Readable], text: str | None) -> _Lines:
    spans, links, attributes = lines = _Lines([], defaultdict(dict), defaultdict(list))
    link_places, unbroken = {}, {}
    for place, data in (line for file in files for line in read_lines(file)):
        line = decode(data, place).strip()
        if found := SPAN_LINE.fullmatch(line):
            fragments, quoted = _parse_offsets(found[3], place), found[4] or found[5] or ""
            if any(start >= end for start, end in fragments):
                raise InputError(
                    f"{place}: a span needs a start and a later end, found {found[3]!r}."
                )
            if text is not None:
                check_wording(text, fragments, quoted, place)
            spans.append(_Span(found[1], fragments, found[2], quoted))
        elif found := _LINK_LINE.fullmatch(line):
            concept_id = unquote(found[2].strip().removeprefix(NO_DATABASE))
            links[found[1]][concept_id] = (found[3] or "").strip()
            link_places[found[1]] = place
        elif found := _ATTRIBUTE_LINE.fullmatch(line):
            attributes[found[2]].append((found[1], unquote(found[3] or "true")))
        elif found := _UNBROKEN_LINE.fullmatch(line):
            unbroken[found[1]] = _parse_offsets(found[2], place)
        elif line and not _OTHER_LINE.match(line):
            raise InputError(
                f"{place}: expected 'T1<TAB>type start end[;start end]<TAB>text' or "
                f"'N1<TAB>Reference T1 ID<TAB>name', found {line[:60]!r}."
            )
    for key in sorted(links.keys() - {span.key for span in spans}):
        if key.startswith("T"):
            raise InputError(f"{link_places[key]}: there is no mention {key} for this ID.")
    for number, span in enumerate(spans):
        # A curator may have moved the mention since.
        if text and break_lines(text, unbroken.get(span.key, ())) == span.fragments:
            spans[number] = span._replace(fragments=unbroken[span.key])
    return lines


def _parse_offsets(field: str, place: str) -> Fragments:
    try:
        return parse_fragments(field)
    except ValueError as error:
        raise InputError(f"{place}: {error}.") from None


def _read_mentions(files: list[Input], text: str | None) -> Iterator[Described]:
    spans, links, attributes = _read_lines(files, text)
    types_are_ids = get_suffix(files[0].path) == CRAFT_SUFFIX
    for key, fragments, label, _ in spans:
        if key in links:
            mentions = [Mention(fragments, unquote(label), *link) for link in links[key].items()]
        elif types_are_ids or is_curie(label):
            mentions = [Mention(fragments, "", "" if label == NO_ID else unquote(label))]
        else:
            mentions = [Mention(fragments, unquote(label))]
        yield from product(mentions, [parse_attributes(attributes[key])])
