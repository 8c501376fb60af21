"""Write CoNLL with five columns: token, start, end, and IOB2 tags with the concept and the set."""

import json
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ...mentions import Mention
from ..document import Document
from .labels import escape_field, name_type
from .wording import flatten

_TOKEN = re.compile(r"\w+|[^\s\ufeff]")


def render_conll(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        yield "".join(f"{line}\n" for line in _render_lines(document))


def _render_lines(document: Document) -> list[str]:
    # Other tools take any other comment for a token, so the layout follows the ID.
    comments = [f"# doc_id = {escape_field(document.id)}"]
    for kind, start, end in document.passages:
        comments.append(f"passage = {start} {end} {escape_field(kind)}".rstrip())
    text, position, previous, lines = document.text, 0, "", []
    for start, end, concept_tag, tag in _tag_tokens(document):
        gap, token = text[position:start], text[start:end]
        ends_sentence = "\n" in gap or (previous in (".", "?", "!") and gap and token[0].isupper())
        if not previous or (ends_sentence and not tag.startswith("I")):
            lines += [""] if previous else []
            comments += [f"space = {position} {json.dumps(gap)}"] if gap.strip(" ") else []
        lines.append(f"{token}\t{start}\t{end}\t{concept_tag}\t{tag}")
        position, previous = end, token
    if text[position:]:
        comments.append(f"space = {position} {json.dumps(text[position:])}")
    return ["\t".join(comments), *lines, ""]


def _tag_tokens(document: Document) -> Iterator[tuple[int, int, str, str]]:
    text = flatten(document.text)
    spans = _choose_flat(document.mentions, len(text))
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    for left, right in pairwise(cuts):
        mentions = spans.get((left, right), [])
        labels = _name_labels(mentions) if mentions else ()
        for number, token in enumerate(_TOKEN.finditer(text, left, right)):
            concept_tag, tag = [f"{'I' if number else 'B'}-{label}" for label in labels] or "OO"
            yield *token.span(), concept_tag, tag


def _name_labels(mentions: list[Mention]) -> tuple[str, str]:
    """The IDs and the set. Without an ID, the set stands for it."""
    ids, kind = "|".join(escape_field(m.id) for m in mentions if m.id), name_type(mentions[0])
    # A bar at the end adds no ID, and keeps one that is the set's name apart from none.
    return (f"{ids}|" if ids == kind else ids or kind), kind


def _choose_flat(mentions: list[Mention], length: int) -> dict[tuple[int, int], list[Mention]]:
    """Mentions that do not overlap, chosen as for `doc.ents`. One span keeps all its set's IDs."""
    taken = bytearray(length)
    spans: defaultdict[tuple[int, int], list[Mention]] = defaultdict(list)
    for mention in sorted(mentions, key=lambda m: (len(m.fragments) > 1, -m.length, -m.score)):
        start, end = mention.start, mention.end
        is_twin = (start, end) in spans and spans[start, end][0][:2] == mention[:2]
        if not is_twin and 1 in taken[start:end]:
            warnings.warn(
                "CoNLL cannot hold overlapping mentions. The shorter ones are left out.",
                stacklevel=2,
            )
            continue
        if len(mention.fragments) > 1:
            warnings.warn("CoNLL gives a discontinuous mention as its covering span.", stacklevel=2)
        taken[start:end] = b"\1" * (end - start)
        spans[start, end].append(mention)
    return spans
