"""The attribute `xrefs`: a mention's concept in other vocabularies."""

import warnings
from collections.abc import Collection, Iterable, Mapping

from ..errors import InputError
from ..mentions import XREFS, Attributes, Mention
from ..ontology.lexicon import Lexicon
from ..ontology.xrefs import normalize_prefix


def parse_prefixes(given: str | Iterable[str] | None) -> list[str]:
    """From "MESH,OMIM" or a list of prefixes, in their usual spelling."""
    listed = [given] if isinstance(given, str) else given or ()
    if not isinstance(listed, Iterable) or not all(isinstance(own, str) for own in listed):
        raise InputError(f'`xrefs` is {given!r}. Give prefixes, such as ["MESH", "OMIM"].')
    prefixes = (own.strip().rstrip(":") for item in listed for own in item.split(","))
    return list(dict.fromkeys(map(normalize_prefix, filter(None, prefixes))))


def warn_of_absent(prefixes: Collection[str], lexicons: Iterable[Lexicon]) -> None:
    known = {prefix for lexicon in lexicons for prefix in lexicon.xref_prefixes}
    if absent := [own for own in prefixes if own.lower() not in map(str.lower, known)]:
        warnings.warn(
            f"No concept of the chosen sets has an equivalent in {', '.join(absent)}. They have "
            f"{', '.join(sorted(known)) or 'no cross-references'}.",
            stacklevel=2,
        )


def list_xrefs(concept_id: str, lexicon: Lexicon | None, prefixes: Iterable[str]) -> list[str]:
    """In the order of the prefixes."""
    if lexicon is None or not concept_id or (number := lexicon.find_current(concept_id)) < 0:
        return []
    xrefs = lexicon.xrefs(number)
    return [x for own in prefixes for x in xrefs if x.lower().startswith(f"{own.lower()}:")]


def find_xrefs(
    mentions: Iterable[Mention], lexicons: Mapping[str, Lexicon], prefixes: Collection[str]
) -> Attributes:
    return {m.key: {XREFS: list_xrefs(m.id, lexicons.get(m.set), prefixes)} for m in mentions}
