"""Write CoNLL with five columns: token, start, end, concept ID and IOB2 tag."""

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


def _render_lines(document: Document) -> Iterator[str]:
    yield f"# doc_id = {escape_field(document.id)}"
    for kind, start, end in document.passages:
        yield f"# passage = {start} {end} {escape_field(kind)}".rstrip()
    text, position, previous = document.text, 0, ""
    for start, end, ids, tag in _tag_tokens(document):
        gap, token = text[position:start], text[start:end]
        ends_sentence = "\n" in gap or (previous in (".", "?", "!") and gap and token[0].isupper())
        if not previous or (ends_sentence and not tag.startswith("I")):
            yield from [""] if previous else []
            yield from [f"# space = {json.dumps(gap)}"] if gap.strip(" ") else []
        yield f"{token}\t{start}\t{end}\t{ids}\t{tag}"
        position, previous = end, token
    if text[position:]:
        yield from ["", f"# space = {json.dumps(text[position:])}"]
    yield ""


def _tag_tokens(document: Document) -> Iterator[tuple[int, int, str, str]]:
    text = flatten(document.text)
    spans = _choose_flat(document.mentions, len(text))
    cuts = sorted({0, len(text), *(offset for span in spans for offset in span)})
    for left, right in pairwise(cuts):
        mentions = spans.get((left, right), [])
        ids = "|".join(escape_field(mention.id) for mention in mentions if mention.id) or "-"
        for number, token in enumerate(_TOKEN.finditer(text, left, right)):
            tag = f"{'I' if number else 'B'}-{name_type(mentions[0])}" if mentions else "O"
            yield *token.span(), ids, tag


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
