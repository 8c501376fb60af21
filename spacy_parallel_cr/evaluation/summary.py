"""Tables for curators: how often concepts are mentioned, and wordings that an ontology lacks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..components.matcher import OntologyMatcher
from ..io.document import Document
from ..io.identifiers import tidy
from ..linking.curation import spell
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from ..ontology.matching import Level
from ..text.tokenizer import Tokens
from .lineages import Lineages

Row = list[Any]


@dataclass
class _Tally:
    mentions: int = 0
    documents: int = 0
    last_document: int = -1
    # Of the concept's names, or of the ways in which the wording is written.
    labels: Counter[str] = field(default_factory=Counter)

    def add(self, document: int, label: str) -> None:
        self.mentions += 1
        self.documents += document != self.last_document
        self.last_document = document
        self.labels[label] += 1

    @property
    def label(self) -> str:
        return next((label for label, _ in self.labels.most_common() if label), "")


def count_concepts(
    documents: Iterable[Document],
    lexicons: Mapping[str, Lexicon],
    roll_up: bool,
    min_count: int,
    warn: Callable[[str], None],
) -> list[Row]:
    """A header and a row for each concept. Rolled up, a mention counts for its ancestors too."""
    lineages = Lineages(lexicons)
    own: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
    rolled: defaultdict[tuple[str, str], _Tally] = defaultdict(_Tally)
    for number, document in enumerate(documents):
        for mention in document.mentions:
            if not mention.id:
                continue
            own[mention.set, mention.id].add(number, mention.name)
            for ancestor in lineages.find(mention.set, mention.id) if roll_up else ():
                rolled[mention.set, ancestor].add(number, "")
    if roll_up and (flat := sorted({name for name, _ in own} - lexicons.keys())):
        warn(f"No hierarchy for the sets {flat}. Give --ontology NAME=FILE to roll them up.")
    header = ["set", "id", "name", "mentions", "documents"]
    rows: list[Row] = [header + ["own_mentions", "own_documents"] * roll_up]
    for (set_name, concept_id), tally in _rank(rolled if roll_up else own, min_count):
        direct = own[set_name, concept_id]
        name = direct.label or find_name(lexicons, set_name, concept_id)
        row = [set_name, concept_id, name, tally.mentions, tally.documents]
        rows.append(row + [direct.mentions, direct.documents] * roll_up)
    return rows


def list_wordings(
    documents: Iterable[Document], matcher: OntologyMatcher, min_count: int
) -> list[Row]:
    """A header and a row for each wording that has no ID, or is no name of its concept."""
    tallies: defaultdict[tuple[str, str, int], _Tally] = defaultdict(_Tally)
    for number, document in enumerate(documents):
        # The two halves of a discontinuous mention are not found as a synonym.
        mentions = [mention for mention in document.mentions if len(mention.fragments) == 1]
        wordings = [tidy(document.text[mention.start : mention.end]) for mention in mentions]
        for mention, wording, key in zip(mentions, wordings, spell(wordings)):
            tallies[mention.set, mention.id, key].add(number, wording)
    synonyms = matcher.curation.synonyms
    added = {(s.set, key) for s, key in zip(synonyms, spell([s.wording for s in synonyms]))}
    rows: list[Row] = [["set", "id", "wording", "name", "mentions", "documents"]]
    for (set_name, concept_id, key), tally in _rank(tallies, min_count):
        wording = tally.label
        mention = Mention(((0, len(wording)),), set_name, concept_id)
        if (
            wording
            and (set_name, key) not in added
            and matcher.curation.drop_blocked(wording, [mention], matcher.lexicons)
            and not _is_name(wording, mention, matcher)
        ):
            name = find_name(matcher.lexicons, set_name, concept_id)
            rows.append([set_name, concept_id, wording, name, tally.mentions, tally.documents])
    return rows


def find_unlinked(document: Document, spans: Iterable[Mention]) -> Iterator[Mention]:
    """The tagged spans, widened to whole words, that no mention of their set touches."""
    text = document.text
    covered: defaultdict[str, set[int]] = defaultdict(set)
    for mention in document.mentions:
        covered[mention.set].update(range(mention.start, mention.end))
    for span in spans:
        start, end = span.start, span.end
        while start and text[start - 1 : start + 1].isalnum():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum():
            end += 1
        if covered[span.set].isdisjoint(range(start, end)):
            covered[span.set].update(range(start, end))
            yield span._replace(fragments=((start, end),))


def find_unlisted(document: Document, suggestions: Iterable[Mention]) -> Iterator[Mention]:
    """The suggestions that say more than each mention of their set, and each earlier suggestion."""
    starts: defaultdict[str, dict[int, int]] = defaultdict(dict)

    def cover(mention: Mention) -> None:
        own = starts[mention.set]
        for position in range(mention.start, mention.end):
            own[position] = min(own.get(position, position), mention.start)

    for mention in document.mentions:
        cover(mention)
    for suggestion in suggestions:
        if starts[suggestion.set].get(suggestion.end - 1, suggestion.end) > suggestion.start:
            cover(suggestion)
            yield suggestion


def _is_name(wording: str, mention: Mention, matcher: OntologyMatcher) -> bool:
    if not mention.id or mention.set not in matcher.lexicons:
        return False
    tokens = Tokens(wording)
    _, hits = matcher.dictionary.find_hits(tokens, [mention.set])
    is_whole = tokens.keys.count_words(hits.starts, hits.ends) == len(tokens.keys.words)
    concepts = hits.concepts[is_whole & (hits.levels <= Level.SPELLING)]
    return matcher.lexicons[mention.set].find_current(mention.id) in concepts


def find_name(lexicons: Mapping[str, Lexicon], set_name: str, concept_id: str) -> str:
    return lexicons[set_name].name(concept_id) if concept_id and set_name in lexicons else ""


def _rank(tallies: Mapping[Any, _Tally], min_count: int) -> list[tuple[Any, _Tally]]:
    frequent = (entry for entry in tallies.items() if entry[1].mentions >= min_count)
    return sorted(frequent, key=lambda entry: (-entry[1].mentions, -entry[1].documents, entry[0]))
