"""The setting `nested`: the names that stand inside a reported mention of their set."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..mentions import NESTED, Mention, group_by_set
from ..ontology.lexicon import Lexicon
from .strategies import MIN_UNSUPPORTED_SCORE


def find_nested(
    mentions: Sequence[Mention], matches: Sequence[Mention], lexicons: Mapping[str, Lexicon]
) -> list[Mention]:
    """Those of the dictionary's matches to report beside the mentions."""
    by_set = group_by_set(match for match in matches if match.score >= MIN_UNSUPPORTED_SCORE)
    return [
        inner
        for name, own in group_by_set(m for m in mentions if m.id).items()
        if name in by_set
        for inner in _find_in_set(own, sorted(by_set[name]), lexicons[name])
    ]


def lies_inside(inner: Mention, outer: Mention) -> bool:
    """Whether a mention in one piece is shorter than another, and within one of its fragments."""
    return inner.length < outer.length and any(
        start <= inner.start and inner.end <= end for start, end in outer.fragments
    )


def _find_in_set(
    mentions: list[Mention], matches: list[Mention], lexicon: Lexicon
) -> Iterator[Mention]:
    starts, taken = [match.start for match in matches], {m.fragments for m in mentions}
    outers = defaultdict(list)
    for outer in mentions:
        for match in matches[bisect_left(starts, outer.start) : bisect_left(starts, outer.end)]:
            if match.fragments not in taken and lies_inside(match, outer):
                outers[match].append(outer)
    reported = {mention.id for mention in mentions}
    # For each concept, the characters at which it is reported already.
    covered: defaultdict[str, set[int]] = defaultdict(set)
    for mention in mentions:
        covered[mention.id].update(*(range(*fragment) for fragment in mention.fragments))
    for match in sorted(outers, key=lambda match: -match.length):
        outer = min(outers[match], key=lambda mention: mention.score)
        inner, place = _choose(match, outer, reported, lexicon), range(match.start, match.end)
        if covered[inner.id].isdisjoint(place):
            covered[inner.id].update(place)
            yield inner


def _choose(match: Mention, outer: Mention, reported: Collection[str], lexicon: Lexicon) -> Mention:
    """The match with its likeliest concept, and no score above the outer mention's."""
    taxon = _read_taxon(outer.id, lexicon)

    def rank(pair: tuple[str, float]) -> tuple[float, ...]:
        concept_id, score = pair
        is_kin = _read_taxon(concept_id, lexicon) == taxon
        return score, concept_id == outer.id, concept_id in reported, is_kin

    ranked = sorted([(match.id, match.score), *match.alternatives], key=rank, reverse=True)
    (concept_id, score), *others = ((i, min(own, outer.score)) for i, own in ranked)
    name, source = lexicon.name(concept_id), (*match.source, NESTED)
    return Mention(match.fragments, match.set, concept_id, name, score, source, tuple(others))


def _read_taxon(concept_id: str, lexicon: Lexicon) -> str:
    number = lexicon.find_current(concept_id)
    return "" if number < 0 else lexicon.taxon(number)
