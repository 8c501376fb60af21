"""Mentions that the span tagger is sure of, though no concept was found for them."""

from collections.abc import Iterable

from ..linking.decoding import SHARED
from ..linking.evidence import BEGIN, END, NO_SPANS, SINGLE, Tagged
from ..mentions import Mention
from ..text.abbreviations import find_definitions
from ..text.tokenizer import Tokens
from .span_tagger import list_spans

# The span tagger's score from which a mention is reported though no concept was found for it.
MIN_UNLINKED_SCORE = 0.9
# Such a span has tokens at least this likely, since most of its score is shared with its like.
_MIN_UNLINKED_TOKEN = (MIN_UNLINKED_SCORE - SHARED) / (1 - SHARED)


def find_unlinked(tagged: Tagged, set_name: str, mentions: Iterable[Mention]) -> list[Mention]:
    """The span tagger's sure spans that touch no mention of the set."""
    taken = {i for m in mentions if m.set == set_name for i in range(m.start, m.end)}
    evidence = (tagged.spans or NO_SPANS).keep_sets([set_name])
    # Most texts have no such first or last token, and are spared the search for spans.
    for edge in BEGIN, END:
        likely = evidence.tokens[evidence.tags[:, [edge, SINGLE]].max(1) >= _MIN_UNLINKED_TOKEN]
        if taken.issuperset(tagged.tokens.starts[likely].tolist()):
            return []
    spans = list_spans(tagged.tokens, evidence, MIN_UNLINKED_SCORE)
    covered = taken.union(*(range(span.start, span.end) for span in spans))
    spans = [span for span in spans if taken.isdisjoint(range(span.start, span.end))]
    others = _list_other_short_forms(tagged.tokens, covered) if spans else ()
    return [span for span in spans if tagged.tokens.text[span.start : span.end] not in others]


def _list_other_short_forms(tokens: Tokens, covered: set[int]) -> set[str]:
    """Those whose long form has none of these offsets, as in "intensive care unit (ICU)"."""
    return {
        tokens.text[slice(*tokens.offsets(*short))]
        for short, long in find_definitions(tokens)
        if covered.isdisjoint(range(*tokens.offsets(*long)))
    }
