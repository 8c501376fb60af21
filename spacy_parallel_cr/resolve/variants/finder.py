"""Find the variants of a text, with their IDs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...mentions import SPAN_TAGGER, Mention
from .changes import Change, locate, read_change
from .context import Context, has_topic_word
from .forms import FORMS, FORMS_ANYWHERE, FORMS_ON_TOPIC
from .hgvs import write_hgvs
from .levels import settle_levels
from .search import Excerpt, Hit, search_forms, simplify_signs

VARIANT = "Variant"
GRAMMAR = "variant_grammar"
# NM_004333.4:, or NM_004333.4(BRAF):
_REFERENCE = re.compile(r"\b((?:[NX][CGMPRT]_|ENS[GPT]|LRG_)\d+(?:[.tp]\d+)?) ?(?:\([\w-]+\))?: ?$")
_LONGEST_REFERENCE = 50
_RANKS = {form.name: rank for rank, form in enumerate(FORMS)}


def find_variants(
    text: str,
    tagged: Sequence[Mention] = (),
    others: Sequence[Mention] = (),
    places: Sequence[tuple[int, int]] | None = None,
) -> list[Mention]:
    """The variants in text order. One that cannot be normalised has no ID.

    `tagged` are the spans that a tagger takes for variants. `others` are the document's genes and
    cell lines: one with an ID is no variant, but may have one glued to it. `places` are the only
    ranges in which a variant may stand, in order.
    """
    text = simplify_signs(text)
    excerpt = Excerpt(text, [(0, len(text))] if places is None else places)
    hits = list(search_forms(text, FORMS_ANYWHERE, excerpt))
    if is_on_topic := has_topic_word(text):
        hits += search_forms(text, FORMS_ON_TOPIC, excerpt)
    if not hits:
        return []
    if not is_on_topic and any(map(Context(text, hits, tagged, others).supports, hits)):
        hits += search_forms(text, FORMS_ON_TOPIC, excerpt)
    context = Context(text, hits, tagged, others)
    hits = _keep_longest([hit for hit in hits if context.supports(hit)], len(text))
    changes = settle_levels(text, [read_change(hit) for hit in hits])
    mentions = []
    for (form, match), change in zip(hits, _explain_alleles(changes)):
        prefix, name = _name(change, text, match.start())
        source = (GRAMMAR, SPAN_TAGGER) if match.span() in context.tagged else (GRAMMAR,)
        mentions.append(
            Mention((match.span(),), VARIANT, name and f"{prefix}:{name}", name, form.score, source)
        )
    return mentions


def _keep_longest(hits: list[Hit], length: int) -> list[Hit]:
    taken = bytearray(length)
    kept = []
    for hit in sorted(hits, key=lambda hit: (-len(hit.match[0]), _RANKS[hit.form.name])):
        start, end = hit.match.span()
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            kept.append(hit)
    return sorted(kept, key=lambda hit: hit.match.start())


def _explain_alleles(changes: list[Change]) -> list[Change]:
    """Read -308A and Ile326Ile as the substitution that the document gives for them."""
    originals, by_new = set(), {}
    for change in changes:
        if change.kind == "substitution" and change.old != change.new and write_hgvs(change):
            originals.add(locate(change.start, change.old))
            by_new[locate(change.start, change.new)] = change

    def explain(change: Change) -> Change:
        if change.kind != "allele" and not (change.old and change.old == change.new):
            return change
        site = locate(change.start, change.new)
        return replace(change, kind="allele") if site in originals else by_new.get(site, change)

    return [explain(change) for change in changes]


def _name(change: Change, text: str, start: int) -> tuple[str, str]:
    if change.kind == "dbSNP":
        return "dbSNP", f"rs{change.start}"
    description = write_hgvs(change)
    reference = _REFERENCE.search(text, max(0, start - _LONGEST_REFERENCE), start)
    return "HGVS", f"{reference[1]}:{description}" if reference and description else description
