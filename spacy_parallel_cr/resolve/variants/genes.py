"""Say which gene each variant is in."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise

from ...mentions import Mention
from .search import simplify_signs

_KIND = (
    r"(?:gene|protein|promoter|(?:mutation|mutant|variant|polymorphism|SNP|substitution|allele"
    r"|genotype|deletion|insertion|change)s?|missense|nonsense|frameshift|point|germline|somatic"
    r"|(?:exon|intron) \d+[a-z]?)"
)
_REFERENCE = r"[A-Z]{2,4}_?\d+(?:\.\d+)?"
# What may stand between a gene and its variant: "BRAF mutation (V600E)".
_AFTER_GENE = re.compile(rf"(?:[- :(\[)*_]|(?<=[a-z]), (?=\S*$)|{_KIND}|{_REFERENCE})*")
# And between a variant and its gene: "V600E mutation in exon 15 of the BRAF gene".
_BEFORE_GENE = re.compile(
    rf"[)\]]*,?(?: {_KIND})*(?: (?:was |were )?(?:found|identified|detected|located))?"
    rf" (?:in|of|within|at) (?:the )?(?:(?:[\w'-]+ ){{1,3}}(?:of|in) (?:the )?)?(?:human )?"
)
_TOUCHING = re.compile(r"[- ]?\(?")
_LIST = re.compile(r"(?:[ ,;:/+()\[\]]|and|or)*")
_LONGEST_GAP = 70
_MITOCHONDRIAL = "HGVS:m."
_SENTENCE_END = re.compile(r"[.?!]\s+(?=[A-Z])|\n\n")


def find_genes(
    text: str, variants: Sequence[Mention], genes: Sequence[Mention]
) -> dict[Mention, str]:
    """The ID of each variant's gene. A variant is left out if the text does not say which."""
    if not variants or not genes:
        return {}
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    text = simplify_signs(text)
    lists = _group_lists(text, sorted(variants))
    by_start = sorted(genes, key=lambda gene: (gene.start, -gene.end))
    by_end = sorted(genes, key=lambda gene: (gene.end, -gene.start))

    def sentence(mention: Mention) -> int:
        return bisect_right(ends, mention.start)

    def meaning(variant: Mention) -> str:
        return variant.id or text[variant.start : variant.end]

    found: dict[Mention, str] = {}
    inferable = []
    for members in lists:
        if _is_mixed(text, members):
            for member in members:
                found |= _read_neighbours(text, [member], by_start, by_end)
        else:
            found |= _read_neighbours(text, members, by_start, by_end)
            # The only gene near a mitochondrial variant is often a nuclear one.
            inferable += [member for member in members if not member.id.startswith(_MITOCHONDRIAL)]
    _fill(found, variants, meaning, list(found.items()))
    known = [(gene, gene.id) for gene in genes]
    _fill(found, inferable, sentence, known)
    _fill(found, variants, meaning, list(found.items()))
    _fill(found, inferable, lambda _: None, known)
    return {variant: gene for variant, gene in found.items() if gene}


def _fill(
    found: dict[Mention, str],
    variants: Sequence[Mention],
    key: Callable[[Mention], Hashable],
    known: list[tuple[Mention, str]],
) -> None:
    """Give each variant that has no gene yet the only one that is known for its key."""
    genes = defaultdict(set)
    for mention, gene in known:
        genes[key(mention)].add(gene)
    for variant in variants:
        if variant not in found and len(options := genes[key(variant)]) == 1:
            (found[variant],) = options


def _group_lists(text: str, variants: list[Mention]) -> list[list[Mention]]:
    lists = [variants[:1]]
    for previous, variant in pairwise(variants):
        if not _joins(_LIST, text, previous, variant):
            lists.append([])
        lists[-1].append(variant)
    return lists


def _is_mixed(text: str, members: list[Mention]) -> bool:
    """Whether the list is like "BRAF V600E, rs7903146 or m.3243A>G", which spans several genes.

    A member in brackets only says the one before it in another way.
    """
    heads = [m for m in members[1:] if not text.endswith(("(", "[", "/"), 0, m.start)]
    kinds = {
        (m.id.startswith("dbSNP"), m.id.startswith(_MITOCHONDRIAL)) for m in [members[0], *heads]
    }
    return len(kinds) > 1


def _read_neighbours(
    text: str, members: list[Mention], by_start: list[Mention], by_end: list[Mention]
) -> dict[Mention, str]:
    """The genes that stand right before or after a list of variants."""
    first, last = members[0], members[-1]
    index = bisect_right(by_end, first.start, key=lambda gene: gene.end)
    before = [g for g in by_end[max(0, index - 1) : index] if _joins(_AFTER_GENE, text, g, first)]
    index = bisect_left(by_start, last.end, key=lambda gene: gene.start)
    following = by_start[index : index + 1]
    after = [g for g in following if _joins(_BEFORE_GENE, text, last, g)]
    touching = [g for g in following if _joins(_TOUCHING, text, last, g)]
    # "BRAF V600E and G12D in KRAS" says nothing of any variants between these.
    if before and after and len(members) > 1 and before[0].id != after[0].id:
        return {first: before[0].id, last: after[0].id}
    return {member: gene.id for gene in (before + after + touching)[:1] for member in members}


def _joins(link: re.Pattern[str], text: str, left: Mention, right: Mention) -> bool:
    is_near = 0 <= right.start - left.end <= _LONGEST_GAP
    return is_near and bool(link.fullmatch(text, left.end, right.start))
