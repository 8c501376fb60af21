"""The taggers leave their probabilities on a Doc, and the harmoniser reads them there."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..io.spans import get_mentions, get_sets, register_extensions, write_group
from ..linking.evidence import N_TAGS, OUTSIDE, IdEvidence, SpanEvidence, Tagged, tag_sequence
from ..mentions import ID_TAGGER, SOURCES, SPAN_TAGGER, Mention, group_by_set
from ..text.simplify import TokenSpan, simplify
from ..text.tokenizer import get_tokens


def describe_layout(doc: Doc, key: str) -> object:
    """Equal for Docs whose evidence can be joined."""
    stored = doc.spans[key].attrs.get("evidence")
    return stored and list(stored.get("all_sets", [key]))


def store_findings(
    docs: Sequence[Doc],
    key: str,
    found: Iterable[list[Mention]],
    tables: Iterable[SpanEvidence | IdEvidence],
) -> None:
    register_extensions()
    for doc, mentions, table in zip(docs, found, tables):
        write_group(doc, mentions, key, table.sets).attrs["evidence"] = table._asdict()


class Read(NamedTuple):
    """What the three components made of a text, whether or not there is a Doc."""

    tagged: Tagged
    # The sets that each of them looked for, by the name of its span group.
    sets: Mapping[str, list[str]]
    # From that name and some sets to its mentions of those.
    list_mentions: Callable[[str, Collection[str]], list[Mention]]

    @classmethod
    def of(cls, doc: Doc) -> "Read":
        sets = {key: list_group_sets(doc, key) for key in SOURCES if key in doc.spans}
        return cls(read_tagged(doc), sets, partial(_list_mentions, doc))


def _list_mentions(doc: Doc, key: str, sets: Collection[str]) -> list[Mention]:
    return [mention for mention in get_mentions(doc, key) if mention.set in sets]


def list_group_sets(doc: Doc, key: str) -> list[str]:
    listed = get_sets(doc, key)
    return list(group_by_set(get_mentions(doc, key))) if listed is None else listed


def read_tagged(doc: Doc) -> Tagged:
    return Tagged(get_tokens(doc), _read_spans(doc), _read_ids(doc))


def _read_spans(doc: Doc) -> SpanEvidence | None:
    if SPAN_TAGGER not in doc.spans:
        return None
    if stored := doc.spans[SPAN_TAGGER].attrs.get("evidence"):
        return SpanEvidence(**stored)
    sets, heads, tokens, spans = _read_plain_group(doc, SPAN_TAGGER)
    tags = np.zeros((len(tokens), N_TAGS), np.float32)
    chosen = [tag for span in spans for tag in tag_sequence(span.end - span.start)]
    tags[np.arange(len(tokens)), chosen] = scores = _token_scores(spans)
    tags[:, OUTSIDE] = 1 - scores
    return SpanEvidence(sets, heads, tokens, tags)


def _read_ids(doc: Doc) -> IdEvidence | None:
    if ID_TAGGER not in doc.spans:
        return None
    if stored := doc.spans[ID_TAGGER].attrs.get("evidence"):
        return IdEvidence(**stored)
    sets, heads, tokens, spans = _read_plain_group(doc, ID_TAGGER)
    concepts = np.repeat(np.arange(len(spans)), [span.end - span.start for span in spans])
    scores = _token_scores(spans)
    ids, names = [span.mention.id for span in spans], [span.mention.name for span in spans]
    return IdEvidence(
        sets, heads, tokens, 1 - scores, concepts[:, None], scores[:, None], ids, names
    )


def _read_plain_group(doc: Doc, key: str) -> tuple[list[str], Array, Array, list[TokenSpan]]:
    """A group that another component wrote has spans but no table."""
    spans = simplify(get_mentions(doc, key), get_tokens(doc), "first-span", "keep-longer")
    sets = get_sets(doc, key) or sorted({span.mention.set for span in spans})
    spans.sort(key=lambda span: sets.index(span.mention.set))
    cells = [(sets.index(s.mention.set), token) for s in spans for token in range(s.start, s.end)]
    heads, tokens = np.array(cells, np.int32).reshape(-1, 2).T
    return sets, heads, tokens, spans


def _token_scores(spans: list[TokenSpan]) -> Array:
    return np.array([s.mention.score for s in spans for _ in range(s.start, s.end)], np.float32)
