"""The sentence and the section that each mention stands in."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..io.document import Passage
from ..io.identifiers import tidy
from ..mentions import SECTION, SENTENCE, Attributes, Mention
from ..text.normalise import FUNCTION_WORDS

# The section of a text that has neither passages nor headings.
NO_SECTION = "text"
# These say less of a passage than the heading above it does.
_PLAIN_TYPES = ("", NO_SECTION, "paragraph", "body", "back", "sentence")
_HEADING_TYPE = re.compile(r"heading|title_\d")
_SECTIONS = (
    "abstract|summary|background|introduction|objectives?|aims?|(materials? and )?methods?"
    "|results( and discussion)?|discussion|conclusions?|references|acknowledge?ments"
)
# A line of its own that is a usual heading, Markdown's, or a few words in capitals or with a colon.
_HEADING = re.compile(
    rf"(?m)^(?:#+ (?P<marked>.{{1,80}}?)|(?P<usual>(?i:{_SECTIONS}))"
    r"|(?P<capitals>[A-Z]{4}[A-Z /&]{0,40})|(?P<label>[A-Z][A-Za-z /&]{2,40})(?=:)):? *\r?$"
)
# The end of a sentence or a line, with the white space after it.
_CITATIONS = r"(?:\[\d[\d, –-]{0,20}\]|(?<=[a-z]{4}\.)\d[\d,–-]{0,20}(?= [A-Z]))?"
_GAP = re.compile(
    rf"(?P<stop>[.?!][\"'’”)\]]{{0,3}}){_CITATIONS}\s+|[\n\r\u2028\u2029]\s*|[。？！]\s*"
)
_ABBREVIATION = re.compile(
    r"(?<![\w.])([Ee]\.g|[Ii]\.e|vs|[Cc]f|Dr|Mrs?|Prof|St|[Ff]igs?|Eqs?|[Rr]efs?|approx|incl|subsp"
    r"|var|cv|str|[Ss]uppl|U\.S|(?P<doubtful>al|[Nn]os?|ca|spp?|resp|Inc|i\.[pvm]|s\.c|p\.o))$"
)
_WORD = re.compile(r"\S{1,20}")
# "p53", "mRNA" and "β-catenin" start sentences.
_SYMBOL = re.compile(r"[a-z][a-z-]{0,5}[A-Z\d]|[α-ω]")
_GENE = re.compile(r"[A-Z]{2,}\d\w*[,.;]?")
_LIST_ITEM = re.compile(r"([-–•*]|\(?\d{1,2}[.)]) ")
_CONTEXT = 20
# Few texts are wrapped at fewer characters, or at more.
_WRAPPED_LINE, _LONG_LINE = 45, 120


def locate_mentions(
    text: str, mentions: Sequence[Mention], passages: Sequence[Passage] = ()
) -> Attributes:
    """A mention that runs over the end of a sentence has both sentences."""
    if not mentions:
        return {}
    starts, ends = zip(*split_sentences(text, passages) or [(0, len(text))])
    section_starts, sections = zip((0, NO_SECTION), *_list_sections(text, passages))
    located = {}
    for mention in mentions:
        first, last = (
            max(bisect_right(starts, at) - 1, 0) for at in (mention.start, mention.end - 1)
        )
        located[mention.key] = {
            SENTENCE: [min(starts[first], mention.start), max(ends[last], mention.end)],
            SECTION: sections[bisect_right(section_starts, mention.start) - 1],
        }
    return located


def split_sentences(text: str, passages: Sequence[Passage] = ()) -> list[tuple[int, int]]:
    """Without the white space around them. None runs from one passage into the next."""
    cuts = {0, len(text), *(min(at, len(text)) for own in passages for at in (own.start, own.end))}
    cuts.update(gap.end() for gap in _GAP.finditer(text) if _ends_sentence(gap))
    sentences = []
    for start, end in pairwise(sorted(cuts)):
        if stripped := text[start:end].lstrip():
            sentences.append((end - len(stripped), end - len(stripped) + len(stripped.rstrip())))
    return sentences


def _ends_sentence(gap: re.Match[str]) -> bool:
    text, start = gap.string, gap.start()
    following = _WORD.match(text, gap.end())
    if not following or len(f".{gap[0]}.".splitlines()) > 2 or gap[0][0] in "。？！":
        return True
    word, before = following[0], text[max(start - _CONTEXT, 0) : start]
    is_lower = word[0].islower() and not _SYMBOL.match(word)
    if gap["stop"]:
        is_numbering = before.rpartition("\n")[2].strip().isdecimal()
        return not (
            is_lower or is_numbering or gap["stop"] == "." and _is_abbreviated(before, word)
        )
    is_long = start >= _WRAPPED_LINE and "\n" not in text[start - _WRAPPED_LINE : start]
    last = "".join(before.split()[-1:])
    # A long first line is a title.
    goes_on = (
        is_lower or bool(_GENE.fullmatch(word)) and "\n" in text[max(start - _LONG_LINE, 0) : start]
    )
    is_unfinished = last in FUNCTION_WORDS or last.endswith((",", "-")) or is_long and goes_on
    return not is_unfinished or bool(_LIST_ITEM.match(text, gap.end()))


def _is_abbreviated(before: str, following: str) -> bool:
    found = _ABBREVIATION.search(before)
    # "et al." and "spp." often end a sentence, and "No." and "ca." come before numbers.
    return found is not None and not (found["doubtful"] and following[0].isupper())


def _list_sections(text: str, passages: Sequence[Passage]) -> Iterator[tuple[int, str]]:
    """Where each starts, in order."""
    heading = ""
    for kind, start, end in sorted(passages, key=lambda own: own.start) or [
        Passage("", 0, len(text))
    ]:
        if _HEADING_TYPE.fullmatch(kind):
            yield start, (heading := tidy(text[start:end]) or kind)
        elif kind not in _PLAIN_TYPES:
            yield start, kind
        else:
            yield start, heading or kind or NO_SECTION
            for found in _HEADING.finditer(text, start, end):
                # The last line heads nothing.
                if _WORD.search(text, found.end(), end):
                    yield found.start(), (heading := found[str(found.lastgroup)].strip())
