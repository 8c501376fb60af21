"""Groups of sets, the sets that need more than linking, and their mentions' attributes."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..linking.evidence import NO_SPANS, ODDS_SCALE, Tagged
from ..mentions import TAXON, Attributes, Mention, MentionKey, group_by_set
from ..ontology.lexicon import Lexicon
from ..resolve.variants import VARIANT, find_genes, find_variants

GENE = "gene"
# The grammar reads only this many tokens around those with these log odds of being a variant.
_MARGIN, _MIN_VARIANT_ODDS = 3, -5


@dataclass(frozen=True)
class Roles:
    """A harmoniser saves these. By default no set has one."""

    # Names that stand for several sets.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # These also report the span tagger's spans for which there is no concept.
    open_sets: Sequence[str] = ()
    # In `doc.ents`, these give way to the others.
    yielding_sets: Sequence[str] = ()
    # If variants are read by their notation: the set of genes, then any whose names look like one.
    variant_context: Sequence[str] = ()

    def list_needs(self, sets: Collection[str]) -> list[str]:
        """The sets that must be looked for so that these can be reported."""
        return [*self.variant_context] if VARIANT in sets else []

    def list_attributes(self, sets: Collection[str], lexicons: Mapping[str, Lexicon]) -> list[str]:
        has_taxa = any(lexicons[name].taxa is not None for name in sets if name in lexicons)
        return [TAXON] * has_taxa + [GENE] * bool(self.list_needs(sets))

    def read_variants(
        self, tagged: Tagged, spans: Sequence[Mention], mentions: Iterable[Mention]
    ) -> tuple[list[Mention], Attributes]:
        """`spans` are those that the span tagger takes for variants."""
        if (places := _find_places(tagged)) == []:
            return [], {}
        text, by_set = tagged.tokens.text, group_by_set(mentions)
        others = [mention for name in self.variant_context for mention in by_set[name]]
        variants = find_variants(text, spans, others, places)
        genes = find_genes(text, variants, by_set[self.variant_context[0]])
        return variants, {variant.key: {GENE: gene} for variant, gene in genes.items()}


def _find_places(tagged: Tagged) -> list[tuple[int, int]] | None:
    """The characters around the tokens that the span tagger does not rule out for a variant."""
    tokens, evidence = tagged.tokens, tagged.spans or NO_SPANS
    if VARIANT not in evidence.all_sets:
        return None
    odds = evidence.odds[:, evidence.all_sets.index(VARIANT)]
    ranges: list[list[int]] = []
    for token in (odds >= _MIN_VARIANT_ODDS * ODDS_SCALE).nonzero()[0].tolist():
        if not ranges or token - _MARGIN > ranges[-1][1]:
            ranges.append([max(token - _MARGIN, 0), 0])
        ranges[-1][1] = min(token + _MARGIN + 1, len(tokens))
    return [tokens.offsets(*own) for own in ranges]


def find_taxa(mentions: Iterable[Mention], lexicons: Mapping[str, Lexicon]) -> Attributes:
    found: dict[MentionKey, dict[str, str]] = {}
    for mention in mentions:
        if (lexicon := lexicons.get(mention.set)) is not None and lexicon.taxa is not None:
            number = lexicon.find_current(mention.id)
            if number >= 0 and (taxon := lexicon.taxon(number)):
                found[mention.key] = {TAXON: taxon}
    return found
