"""What scispaCy's components keep on a Doc, read and kept safe without importing scispaCy."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from spacy.tokens import Doc, Span
from spacy.tokens.underscore import Underscore, get_ext_args

KB_ENTS = "kb_ents"
_HAS_SCISPACY = find_spec("scispacy") is not None

Offsets = tuple[int, int]


def get_key(extension: str, span: Span | None = None) -> Any:
    """Where spaCy keeps the value of a span's plain extension, or the Doc's, in `user_data`."""
    offsets = (None, None) if span is None else (span.start_char, span.end_char)
    return "._.", extension, *offsets


def read_abbreviations(doc: Doc) -> list[tuple[Offsets, Offsets]]:
    """The characters of each short and long form, where `abbreviation_detector` saw it defined."""
    places: dict[Offsets, list[Offsets]] = {}
    for short, long in _read_occurrences(doc):
        places.setdefault((long.start_char, long.end_char), []).append(
            (short.start_char, short.end_char)
        )
    # The detector lists every use of a short form. The one beside the long form defines it.
    return [
        (min((max(start - long[1], long[0] - end), (start, end)) for start, end in shorts)[1], long)
        for long, shorts in places.items()
    ]


def _read_occurrences(doc: Doc) -> Iterator[tuple[Span, Span]]:
    # A Doc that was loaded has the values, whether or not the extensions are registered.
    entries = doc.user_data.get(get_key("abbreviations"))
    for entry in entries if isinstance(entries, list | tuple) else ():
        if isinstance(entry, Span):
            short, long = entry, doc.user_data.get(get_key("long_form", entry))
        elif isinstance(entry, dict):
            short, long = _find_span(doc, entry, "short"), _find_span(doc, entry, "long")
        else:
            continue
        if short and long and isinstance(long, Span):
            yield short, long


def _find_span(doc: Doc, entry: dict[str, Any], form: str) -> Any:
    start, end = entry.get(f"{form}_start"), entry.get(f"{form}_end")
    if not isinstance(start, int) or not isinstance(end, int):
        return None
    # These count tokens, so they point elsewhere once tokens have been merged.
    span = doc[start:end]
    return span if span.text == entry.get(f"{form}_text") else None


class _SpanExtensions(dict):
    """spaCy's table of Span extensions, in which a plain `kb_ents` does not replace ours."""

    def __setitem__(self, name: str, extension: Any) -> None:
        if name != KB_ENTS or name not in self or extension != get_ext_args(default=[]):
            super().__setitem__(name, extension)


def keep_kb_ents() -> None:
    """Where scispaCy is installed, have our `kb_ents` outlast its linker's registration.

    Each new linker registers a plain `kb_ents` by force, and spaCy has no hook for that. Ours does
    all that a plain one does, and is registered again when a component runs. But that is too late
    for a Doc that was made before, and never happens in the parent of `nlp.pipe(n_process=2)`.
    Nor can we fill the plain one: it keeps one value for all spans with the same offsets.
    """
    if _HAS_SCISPACY and not isinstance(Underscore.span_extensions, _SpanExtensions):
        Underscore.span_extensions = _SpanExtensions(Underscore.span_extensions)
