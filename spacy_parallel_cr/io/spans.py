"""The one place that stores mentions on a Doc and reads them back."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import repeat
from operator import add
from typing import Any
from weakref import WeakKeyDictionary

from spacy.attrs import IDX, LENGTH, SPACY
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import InputError, check_format_version
from ..mentions import (
    CONCEPTS,
    NESTED,
    SOURCES,
    Attributes,
    Found,
    Fragments,
    Mention,
    group_by_set,
)
from .scispacy import KB_ENTS, get_key, keep_kb_ents

FORMAT_VERSION = 1
# Ends the ID of an entity of ours whose `kb_ents` a linker has assigned.
_LINKED = "+"
# Other components' spans have no record, so `user_data` holds their attributes by offsets.
_ADDED = "concept_attributes"

# Assigning a filtered list to `doc.spans[key]` drops the group's attrs, which its spans still need.
_ATTRS: WeakKeyDictionary[Doc, dict[str, dict[str, Any]]] = WeakKeyDictionary()


def set_mentions(
    doc: Doc,
    mentions: Iterable[Mention],
    key: str = CONCEPTS,
    *,
    sets: Iterable[str] | None = None,
    attributes: Attributes | None = None,
) -> None:
    """Store mentions as the span group `key`, each widened to whole tokens.

    `sets` names the annotation sets that were looked for, whether or not any was found.
    `attributes` are by `mention.key`. By default, mentions keep those they have in this group.
    """
    register_extensions()
    write_group(doc, mentions, key, sets, attributes)


def write_group(
    doc: Doc,
    mentions: Iterable[Mention],
    key: str,
    sets: Iterable[str] | None,
    attributes: Attributes | None = None,
) -> SpanGroup:
    """`set_mentions` for the components, which register the extensions once a batch."""
    is_known = key in doc.spans
    had_entities = is_known and any(_is_from(key, entity) for entity in doc.ents)
    listed = None if sets is None else list(sets)
    attrs: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "sets": listed,
        "mentions": sorted(mentions),
    }
    if attributes is None and is_known:
        attributes = get_attributes(doc, key)
    if attributes:
        attrs["attributes"] = [_pack(attributes.get(m.key, {}), m) for m in attrs["mentions"]]
    if is_known and (writer := _get_writer(doc, key)):
        attrs["writer"] = writer
    if is_known and (yielding := get_yielding(doc, key)):
        attrs["yielding"] = yielding
    group = _store(doc, key, attrs)
    if had_entities:
        set_entities(doc, key)
    return group


def _pack(attributes: Mapping[str, Any], mention: Mention) -> str:
    """As JSON, so that the values are the same before and after a Doc is saved."""
    try:
        return json.dumps(dict(attributes)) if attributes else ""
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The attributes of the mention at {mention.fragments} must be a dict that JSON can "
            f"hold: {error}."
        ) from None


def add_attributes(
    doc: Doc, describe: Callable[[Sequence[Fragments]], Iterable[Mapping[str, Any]]]
) -> None:
    """Give further attributes to all reported mentions, and to other components' entities.

    `describe` gets the fragments of them all at once, and returns the attributes of each.
    """
    register_extensions()
    stored = (_get_attrs(doc, key) for key in doc.spans if key not in SOURCES)
    groups = [(a, list(map(_restore, a["mentions"]))) for a in stored if a.get("mentions")]
    spans = [*doc.ents]
    if CONCEPTS in doc.spans and "mentions" not in doc.spans[CONCEPTS].attrs:
        spans += doc.spans[CONCEPTS]
    others = [(span, _read_span(span)) for span in spans if _find_record(span) is None]
    places = {mention.fragments for _, mentions in groups for mention in mentions}
    listed = sorted(places.union(mention.fragments for _, mention in others))
    added = dict(zip(listed, describe(listed))) if listed else {}

    def extend(packed: str, mention: Mention) -> str:
        return _pack(
            {**(json.loads(packed) if packed else {}), **added[mention.fragments]}, mention
        )

    for attrs, mentions in groups:
        attrs["attributes"] = list(map(extend, attrs.get("attributes") or repeat(""), mentions))
    for span, mention in others:
        place = get_key(_ADDED, span)
        doc.user_data[place] = extend(doc.user_data.get(place, ""), mention)


def report_mentions(doc: Doc, found: Found, key: str, writer: str, *, overwrite: bool) -> None:
    """Store a harmoniser's mentions and entities, beside those of one that has another name."""
    mentions, sets, attributes = found.mentions, found.sets or [], found.attributes
    others: list[str] = []
    if overwrite and len(doc):
        doc.set_ents([], default="missing")
    elif _get_writer(doc, key) not in (None, writer):
        earlier = get_mentions(doc, key)
        others = [name for name in get_sets(doc, key) or group_by_set(earlier) if name not in sets]
        kept = [mention for mention in earlier if mention.set in others]
        mentions = mentions + kept
        theirs = get_attributes(doc, key)
        attributes = {**attributes, **{m.key: theirs[m.key] for m in kept if m.key in theirs}}
    staying = (
        {_read_span(entity) for entity in doc.ents if entity.label_ in others} if others else ()
    )
    attrs = write_group(doc, mentions, key, [*others, *sets], attributes).attrs
    attrs["writer"] = writer
    if found.yielding:
        attrs["yielding"] = list(found.yielding)
    set_entities(doc, key, staying, sets if others else ())


def get_yielding(doc: Doc, key: str = CONCEPTS) -> list[str]:
    return doc.spans[key].attrs.get("yielding", []) if key in doc.spans else []


def _get_writer(doc: Doc, key: str) -> str | None:
    return doc.spans[key].attrs.get("writer") if key in doc.spans else None


def realign_mentions(doc: Doc) -> Doc:
    """Point our span groups at the right tokens again, after tokens were merged or split."""
    for key, group in list(doc.spans.items()):
        if "version" in group.attrs and len(group.attrs.get("mentions", ())) == len(group):
            _store(doc, key, group.attrs | {"mentions": get_mentions(doc, key)})
    return doc


def _store(doc: Doc, key: str, attrs: dict[str, Any]) -> SpanGroup:
    group = SpanGroup(doc, name=key)
    # One at a time, since the group keeps less of a span than its object takes.
    for span in _make_spans(doc, key, attrs["mentions"]) if attrs["mentions"] else ():
        group.append(span)
    doc.spans[key] = group
    _ATTRS.setdefault(doc, {})[key] = group.attrs = attrs
    return group


def _make_spans(doc: Doc, key: str, records: Sequence[Mention]) -> Iterator[Span]:
    token_starts, lengths, spaces = doc.to_array([IDX, LENGTH, SPACY]).T.tolist()
    token_ends = list(map(add, token_starts, lengths))
    _check_offsets(records, token_ends[-1] + spaces[-1] if spaces else 0)
    for number, (fragments, label, concept_id, *_) in enumerate(records):
        start = bisect_right(token_ends, fragments[0][0])
        end = bisect_left(token_starts, fragments[-1][1])
        # spaCy keys extension values by offsets alone, so each span's ID points to its record.
        yield Span(doc, start, end, label, None, None, concept_id, f"{key}#{number}")


def _is_from(key: str, entity: Span) -> bool:
    return entity.id_.startswith(f"{key}#")


def _check_offsets(mentions: Iterable[Mention], length: int) -> None:
    for mention in mentions:
        previous = 0
        for start, end in mention.fragments or [(0, 0)]:
            if not previous <= start < end <= length:
                raise InputError(
                    f"The mention of {mention.id or mention.set} has the offsets "
                    f"{mention.fragments}. They must rise, within the text's {length} characters."
                )
            previous = start


def get_mentions(doc: Doc, key: str = CONCEPTS) -> list[Mention]:
    """Read the span group `key` as mentions. Plain spans give their offsets, label and KB ID.

    A Doc with no "concepts" group gives its entities in its place.
    """
    if key not in doc.spans:
        return [_read_span(span) for span in doc.ents] if key == CONCEPTS else []
    group = doc.spans[key]
    records = group.attrs.get("mentions")
    if records is None or len(records) != len(group):
        return [_read_span(span) for span in group]
    check_format_version(group.attrs.get("version"), FORMAT_VERSION, f"The span group {key!r}")
    return [_restore(record) for record in records]


def get_attributes(doc: Doc, key: str = CONCEPTS) -> Attributes:
    """By `mention.key`, the attributes of those mentions of `get_mentions` that have any."""
    if key not in doc.spans:
        return _gather_attributes(doc.ents) if key == CONCEPTS else {}
    group = doc.spans[key]
    if len(group.attrs.get("mentions", ())) != len(group):
        return _gather_attributes(group)
    if "attributes" not in group.attrs:
        return {}
    pairs = zip(get_mentions(doc, key), group.attrs["attributes"])
    return {mention.key: json.loads(packed) for mention, packed in pairs if packed}


def _gather_attributes(spans: Iterable[Span]) -> Attributes:
    return {_read_span(span).key: own for span in spans if (own := _get_span_attributes(span))}


def get_sets(doc: Doc, key: str = CONCEPTS) -> list[str] | None:
    """The annotation sets that the group covers, or None if it does not say."""
    return doc.spans[key].attrs.get("sets") if key in doc.spans else None


def set_entities(
    doc: Doc, key: str = CONCEPTS, first: Collection[Mention] = (), sets: Collection[str] = ()
) -> None:
    """Add the flat view of a group to `doc.ents`, around other components' entities.

    With `sets`, the view is of the mentions `first`, and then of these sets alone.
    """
    entities, linked, taken = [], set(), bytearray(len(doc))
    for span in doc.ents:
        if not _is_from(key, span):
            entities.append(span)
            taken[span.start : span.end] = b"\1" * len(span)
        elif span.id_.endswith(_LINKED):
            linked.add((span.start, span.end))
    group = doc.spans[key]
    ranked = [(group[number], own) for number, own in enumerate(group.attrs["mentions"])]
    if len(ranked) > 1:
        ranked.sort(key=partial(_flat_rank, group.attrs.get("yielding", ())))
    if sets:
        ranked = [p for p in ranked if p[1] in first] + [p for p in ranked if p[1].set in sets]
    for span, mention in ranked:
        if NESTED not in mention.source and 1 not in taken[span.start : span.end]:
            taken[span.start : span.end] = b"\1" * len(span)
            if (span.start, span.end) in linked:
                span.id_ += _LINKED
            entities.append(span)
    if len(doc):
        doc.set_ents(entities)


def _flat_rank(yielding: Collection[str], pair: tuple[Span, Mention]) -> tuple[float, ...]:
    mention = pair[1]
    is_split = len(mention.fragments) > 1
    return mention.set in yielding, not mention.id, is_split, -mention.length, -mention.score


def _read_span(span: Span) -> Mention:
    plain = (((span.start_char, span.end_char),), span.label_, span.kb_id_)
    return _find_record(span) or Mention(*plain)


def _follow_id(span: Span) -> tuple[str, dict[str, Any], str]:
    """The key and attrs of the group that the span's ID points to, and its number there."""
    key, _, number = span.id_.removesuffix(_LINKED).rpartition("#")
    return key, _get_attrs(span.doc, key), number


def _get_attrs(doc: Doc, key: str) -> dict[str, Any]:
    attrs = doc.spans[key].attrs if key in doc.spans else {}
    return attrs or _ATTRS.get(doc, {}).get(key, {})


def _find_record(span: Span) -> Mention | None:
    key, attrs, number = _follow_id(span)
    if not number.isdecimal() or int(number) >= len(attrs.get("mentions", ())):
        return None
    check_format_version(attrs.get("version"), FORMAT_VERSION, f"The span group {key!r}")
    record = _restore(attrs["mentions"][int(number)])
    unedited = record.set == span.label_ and record.id == span.kb_id_
    in_place = record.start < span.end_char and span.start_char < record.end
    return record if unedited and in_place else None


def _restore(record: Sequence[Any]) -> Mention:
    if isinstance(record, Mention):
        return record
    # Serialisation turns tuples into lists.
    fragments, set_name, concept_id, name, score, source, alternatives = record
    return Mention(
        tuple(map(tuple, fragments)),
        set_name,
        concept_id,
        name,
        score,
        tuple(source),
        tuple(map(tuple, alternatives)),
    )


def _get_field(field: str, span: Span) -> Any:
    record = _find_record(span)
    if record is None:
        return None
    value = getattr(record, field)
    return list(value) if isinstance(value, tuple) else value


def _get_span_attributes(span: Span) -> dict[str, Any]:
    if _find_record(span) is None:
        return json.loads(span.doc.user_data.get(get_key(_ADDED, span), "{}"))
    _, attrs, number = _follow_id(span)
    return json.loads(attrs["attributes"][int(number)] or "{}") if "attributes" in attrs else {}


def _get_kb_ents(span: Span) -> list[tuple[str, float]]:
    record = _find_record(span)
    if record is None or span.id_.endswith(_LINKED):
        return span.doc.user_data.setdefault(get_key(KB_ENTS, span), [])
    return [(record.id, record.score), *record.alternatives] if record.id else []


def _set_kb_ents(span: Span, value: list[tuple[str, float]]) -> None:
    """scispaCy's linker assigns to entities. Our span groups keep their own values."""
    span.doc.user_data[get_key(KB_ENTS, span)] = value
    if _find_record(span) is None or span.id_.endswith(_LINKED):
        return
    # The value is kept by offsets, which cannot tell the entity from the groups' spans.
    linked = span.id_ + _LINKED
    for token in span:
        if token.ent_id == span.id:
            token.ent_id_ = linked
    span.id_ = linked


_EXTENSIONS: dict[str, dict[str, Any]] = {
    "concept_name": {"getter": partial(_get_field, "name")},
    "concept_score": {"getter": partial(_get_field, "score")},
    "concept_source": {"getter": partial(_get_field, "source")},
    "concept_attributes": {"getter": _get_span_attributes},
    "fragments": {"getter": partial(_get_field, "fragments")},
    KB_ENTS: {"getter": _get_kb_ents, "setter": _set_kb_ents},
}


def register_extensions() -> None:
    """Also when a component runs, since another library may have taken one of the names."""
    for name, functions in _EXTENSIONS.items():
        if functions["getter"] not in (Span.get_extension(name) or ()):
            Span.set_extension(name, force=True, **functions)
    keep_kb_ents()


register_extensions()
