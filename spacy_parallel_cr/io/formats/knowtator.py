"""Read mentions from the stand-off XML of Knowtator 1 and 2."""

from collections.abc import Iterator

from lxml import etree

from ...errors import InputError
from ...mentions import Mention
from ..identifiers import to_curie
from ..streams import Readable, name_source, open_source
from .wording import is_offset


def read_knowtator(path: Readable, set_name: str) -> list[Mention]:
    """The mentions of one document. An annotation that marks no text is not a mention."""
    source = name_source(path)
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        with open_source(path) as file:
            root = etree.parse(file, parser).getroot()
    except (OSError, etree.XMLSyntaxError) as error:
        raise InputError(f"{source}: cannot be read as XML: {error}") from None
    if root.tag not in ("annotations", "knowtator-project"):
        raise InputError(f"{source}: not a Knowtator file: its root element is <{root.tag}>.")
    mentions = []
    for annotation, concept_id, name in _find_classes(root):
        place = f"{source}, line {annotation.sourceline}"
        offsets = [(span.get("start", ""), span.get("end", "")) for span in annotation.iter("span")]
        if not all(is_offset(a) and is_offset(b) and int(a) <= int(b) for a, b in offsets):
            raise InputError(
                f"{place}: a span needs a start and a later end, found {offsets!r:.80}."
            )
        fragments = sorted({(int(a), int(b)) for a, b in offsets if int(a) < int(b)})
        if fragments and not concept_id:
            raise InputError(f"{place}: this annotation has no class.")
        if fragments:
            mentions.append(Mention(tuple(fragments), set_name, concept_id, name))
    return sorted(mentions)


def _find_classes(root: etree._Element) -> Iterator[tuple[etree._Element, str, str]]:
    """Version 1 lists the classes apart from the annotations; version 2 nests them, as IRIs."""
    listed = {node.getparent().get("id"): node for node in root.iter("mentionClass")}
    for annotation in root.iter("annotation"):
        nested, reference = annotation.find("class"), annotation.find("mention")
        if nested is not None:
            yield annotation, to_curie(nested.get("id", "")), nested.get("label", "").strip("'")
        elif reference is not None and reference.get("id") in listed:
            node = listed[reference.get("id")]
            yield annotation, node.get("id", ""), " ".join((node.text or "").split())
        else:
            yield annotation, "", ""
