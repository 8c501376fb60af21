"""BioC XML."""

from collections.abc import Iterable, Iterator
from itertools import chain

from lxml import etree
from lxml.builder import E

from ...errors import InputError
from ..document import Document
from ..streams import Readable
from .bioc_fields import Record
from .bioc_reading import parse_record
from .bioc_writing import SOURCE, build_record
from .xml_records import Element, get_name, read_xml_records

_HEAD = f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE collection SYSTEM "BioC.dtd">
<collection>
<source>{SOURCE}</source>
<date/>
<key/>
"""
_LISTED = ("passage", "sentence", "annotation")


def read_bioc_xml(path: Readable, texts_only: bool = False) -> Iterator[Document | InputError]:
    def parse(element: Element, place: str) -> list[Document]:
        return [parse_record({"passages": [], **_to_record(element)}, place, texts_only)]

    return read_xml_records(path, "collection", ["document"], parse)


def _to_record(element: Element) -> Record:
    record: Record = {"infons": {}}
    for child in element:
        name = get_name(child)
        if name in _LISTED:
            record.setdefault(f"{name}s", []).append(_to_record(child))
        elif name == "location":
            record.setdefault("locations", []).append(dict(child.attrib))
        elif name == "infon":
            record["infons"][child.get("key", "")] = _get_content(child)
        elif name in ("id", "offset", "text"):
            if name in record:
                raise ValueError(f"a <{get_name(element)}> has more than one <{name}>")
            record[name] = _get_content(child) if name == "text" else _get_content(child).strip()
        elif name != "relation" and _get_content(child).strip():
            raise ValueError(f"BioC has no <{name}> in a <{get_name(element)}>")
    return record


def _get_content(element: Element) -> str:
    return "".join(element.itertext()) if len(element) else element.text or ""


def render_bioc_xml(documents: Iterable[Document]) -> Iterator[str]:
    yield _HEAD
    for record in map(build_record, documents):
        yield "".join(_render_document(record))
    yield "</collection>\n"


def _render_document(record: Record) -> Iterator[str]:
    """An element at a time, since the tree of a long document would take gigabytes."""
    yield "<document>\n"
    yield from _render([E.id(record["id"]), *_build_infons(record)], 1)
    for passage in record["passages"]:
        yield "  <passage>\n"
        fields = *_build_infons(passage), E.offset(str(passage["offset"])), E.text(passage["text"])
        yield from _render(chain(fields, map(_build_annotation, passage["annotations"])), 2)
        yield "  </passage>\n"
    yield "</document>\n"


def _render(elements: Iterable[Element], level: int) -> Iterator[str]:
    for element in elements:
        etree.indent(element, level=level)
        yield f"{'  ' * level}{etree.tostring(element, encoding='unicode')}\n"


def _build_annotation(annotation: Record) -> Element:
    locations = [
        E.location(offset=str(location["offset"]), length=str(location["length"]))
        for location in annotation["locations"]
    ]
    return E.annotation(
        *_build_infons(annotation), *locations, E.text(annotation["text"]), id=annotation["id"]
    )


def _build_infons(holder: Record) -> list[Element]:
    return [E.infon(value, key=key) for key, value in holder["infons"].items()]
