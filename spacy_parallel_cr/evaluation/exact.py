"""Scores with no partial credit, as PubTator and its peers are compared."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence

from ..io.document import Document
from ..mentions import Mention, group_by_set

# What must be equal for two mentions of a document to count as one. None leaves a mention out.
MEASURES: Mapping[str, Callable[[Mention], Hashable]] = {
    "spans and IDs": lambda mention: (
        (mention.start, mention.end, mention.id) if mention.id else None
    ),
    "spans": lambda mention: (mention.start, mention.end),
    "document's IDs": lambda mention: mention.id or None,
}
# A span counts once however many IDs it has, and is right if any of them is.
ANY_ID = "spans and any ID"
Scores = dict[str, dict[str, dict[str, float]]]


def score_exactly(pairs: Iterable[tuple[Document, Sequence[Mention]]]) -> Scores:
    """By set and measure, for the sets that each document is annotated for.

    Where the gold has a mention with no ID, the predicted ID is neither right nor wrong.
    """
    counts: defaultdict[str, defaultdict[str, Counter[str]]]
    counts = defaultdict(lambda: defaultdict(Counter))
    for document, predicted in pairs:
        unlinked = {(m.set, m.start, m.end) for m in document.mentions if not m.id}
        predicted = [
            m._replace(id="") if (m.set, m.start, m.end) in unlinked else m for m in predicted
        ]
        sides = group_by_set(document.mentions), group_by_set(predicted)
        for name in document.sets or ():
            for measure, identify in MEASURES.items():
                gold, found = ({*map(identify, side[name])} - {None} for side in sides)
                counts[name][measure].update(
                    gold=len(gold), found=len(found), both=len(gold & found)
                )
            linked = [{(m.start, m.end, m.id) for m in side[name] if m.id} for side in sides]
            spans = (len({key[:2] for key in keys}) for keys in (*linked, linked[0] & linked[1]))
            counts[name][ANY_ID].update(dict(zip(("gold", "found", "both"), spans)))
    return {
        name: {measure: _rate(own) for measure, own in counts[name].items()}
        for name in sorted(counts)
    }


def _rate(counts: Counter[str]) -> dict[str, float]:
    return {
        "gold": counts["gold"],
        "precision": counts["both"] / (counts["found"] or 1),
        "recall": counts["both"] / (counts["gold"] or 1),
        "f1": 2 * counts["both"] / (counts["gold"] + counts["found"] or 1),
    }
