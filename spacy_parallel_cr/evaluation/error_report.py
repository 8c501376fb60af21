"""A self-contained page of a system's errors: by set and kind, commonest first, in context."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from ..io.document import Document
from ..io.formats.html import link_concept
from ..mentions import Mention, group_by_set
from .analysis import bootstrap_f1
from .metric import Counts, Hierarchy, Pair, SetMetric

KINDS = ("missed", "spurious", "wrong ID", "wrong span")
MAX_GROUPS = 100
MAX_EXAMPLES = 3
CONTEXT_LENGTH = 60
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Errors</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 85em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; margin-bottom: 1em; }
th, td { padding: 3px 10px; text-align: left; vertical-align: top; border-top: 1px solid #ddd; }
.figures td, .figures th + th, .errors td:first-child { text-align: right; }
.errors td:nth-child(2), .errors td:nth-child(3) { width: 20%; overflow-wrap: anywhere; }
.gold { background: #ffe9a8; }
.predicted { border-bottom: 2px solid #1565c0; }
small { color: #555; }
</style>
</head>
<body>
<h1>Errors</h1>
<p>In the contexts, <span class="gold">gold</span> is shaded and the
<span class="predicted">prediction</span> underlined. A pair whose ID and span both differ counts as
a wrong span. Intervals are from resampling the documents.</p>
"""


class _Error(NamedTuple):
    document: Document
    pair: Pair


def render_errors(
    documents: Sequence[tuple[Document, Sequence[Mention]]],
    hierarchies: Mapping[str, Hierarchy],
    sets: Iterable[str],
) -> Iterator[str]:
    """Each of `documents` is a gold document and the predictions for it."""
    metrics = {name: SetMetric(name, hierarchies.get(name)) for name in sorted(sets)}
    errors: defaultdict[tuple[str, str], list[_Error]] = defaultdict(list)
    counts: list[dict[str, Counts]] = []
    for document, predictions in documents:
        gold, predicted = group_by_set(document.mentions), group_by_set(predictions)
        counts.append({})
        for name, metric in metrics.items():
            pairs = metric.pair(gold[name], predicted[name])
            counts[-1][name] = Counts.of(pairs)
            for pair in pairs:
                if pair.similarity < 1:
                    errors[name, _classify(pair)].append(_Error(document, pair))
    yield _HEAD
    header = ["Set", "Gold", "F1", "95% interval", *(kind[0].upper() + kind[1:] for kind in KINDS)]
    yield f'<table class="figures">\n{_row(header, "th")}'
    for number, name in enumerate(metrics):
        total = sum((document[name] for document in counts), Counts())
        interval = "{:.3f} to {:.3f}".format(*bootstrap_f1(counts, [name]))
        interval = interval if len(documents) > 1 else ""
        sizes = [len(errors[name, kind]) for kind in KINDS]
        links = (f'<a href="#e{number}-{i}">{n}</a>' if n else "0" for i, n in enumerate(sizes))
        cells = _row([str(total.gold), f"{total.f1:.3f}", interval, *links])
        yield cells.replace("<tr>", f"<tr><th>{escape(name)}</th>", 1)
    yield "</table>\n"
    for number, name in enumerate(metrics):
        for i, kind in enumerate(KINDS):
            if errors[name, kind]:
                yield f'<h2 id="e{number}-{i}">{escape(name)}: {kind}</h2>\n'
                yield from _render_kind(errors[name, kind])
    yield "</body>\n</html>\n"


def _classify(pair: Pair) -> str:
    if not pair.gold or not pair.predicted:
        return "missed" if pair.gold else "spurious"
    return "wrong ID" if pair.gold.fragments == pair.predicted.fragments else "wrong span"


def _render_kind(errors: list[_Error]) -> Iterator[str]:
    groups = defaultdict(list)
    for error in errors:
        sides = error.pair.gold, error.pair.predicted
        groups[tuple(_describe(mention, error.document.text) for mention in sides)].append(error)
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    yield f'<table class="errors">\n{_row(["Count", "Gold", "Predicted", "Examples"], "th")}'
    for cells, members in ranked[:MAX_GROUPS]:
        examples = "<br>".join(map(_render_context, members[:MAX_EXAMPLES]))
        yield _row([str(len(members)), *cells, examples])
    yield "</table>\n"
    if rest := ranked[MAX_GROUPS:]:
        yield f"<p>Not shown: {sum(len(members) for _, members in rest)} rarer errors.</p>\n"


def _describe(mention: Mention | None, text: str) -> str:
    if mention is None:
        return ""
    words = " … ".join(text[start:end] for start, end in mention.fragments) if text else ""
    return (
        f"<b>{escape(words)}</b> {link_concept(mention.id)} <small>{escape(mention.name)}</small>"
    )


def _render_context(error: _Error) -> str:
    text = error.document.text
    sides = {"gold": error.pair.gold, "predicted": error.pair.predicted}
    fragments = {side: mention.fragments for side, mention in sides.items() if mention}
    cuts = sorted({offset for some in fragments.values() for part in some for offset in part})
    pieces = [f"<small>{escape(error.document.id)}, {cuts[0]}–{cuts[-1]}:</small> "]
    for start, end in pairwise(
        [max(cuts[0] - CONTEXT_LENGTH, 0), *cuts, cuts[-1] + CONTEXT_LENGTH]
    ):
        marks = [side for side, some in fragments.items() if any(a <= start < b for a, b in some)]
        piece = escape(text[start:end])
        pieces.append(
            f'<span class="{" ".join(marks)}">{piece}</span>' if marks and piece else piece
        )
    return "".join(pieces)


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>\n"
