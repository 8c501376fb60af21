"""Check a mention's offsets against the words that it quotes, and repair them."""

from ..io.formats.wording import reduce_words
from ..mentions import Fragments

# Further away, the same words may well be another mention.
_REACH = 10


def repair_offsets(text: str, fragments: Fragments, quoted: str) -> Fragments | None:
    """Where the quoted words are, without white space at the edges, or None if that is unclear.

    Without quoted words, any offsets within the text are right.
    """
    words = _squeeze(quoted)
    found = _read(text, fragments)
    if found and words in ("", found, _squeeze(text[fragments[0][0] : fragments[-1][1]])):
        return _trim(text, fragments)
    if not words:
        return None
    if nearby := _find_nearby(text, fragments, quoted.strip()):
        return nearby
    is_respelt = reduce_words(found) and reduce_words(found) == reduce_words(words)
    return _trim(text, fragments) if is_respelt else None


def _find_nearby(text: str, fragments: Fragments, quoted: str) -> Fragments | None:
    if len(fragments) == 1:
        fragments = ((fragments[0][0], fragments[0][0] + len(quoted)),)
    for distance in range(_REACH + 1):
        moves = (tuple((a + by, b + by) for a, b in fragments) for by in (distance, -distance))
        places = {_trim(text, moved) for moved in moves if _read(text, moved) == _squeeze(quoted)}
        whole = [place for place in places if not _cuts_word(text, place)]
        if whole:
            return whole[0] if len(whole) == 1 else None
    return None


def _squeeze(words: str) -> str:
    # Corpora differ in whether they put a space between fragments.
    return "".join(words.split())


def _read(text: str, fragments: Fragments) -> str:
    if not all(0 <= start < end <= len(text) for start, end in fragments):
        return ""
    return _squeeze("".join(text[start:end] for start, end in fragments))


def _trim(text: str, fragments: Fragments) -> Fragments:
    pieces = ((start, end, text[start:end]) for start, end in fragments)
    return tuple(
        sorted(
            (end - len(piece.lstrip()), start + len(piece.rstrip()))
            for start, end, piece in pieces
            if piece.strip()
        )
    )


def _cuts_word(text: str, fragments: Fragments) -> bool:
    edges = fragments[0][0], fragments[-1][1]
    return any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in edges)
