"""Settle which sequence a change is in, where its own words do not say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from .changes import Change, locate

_MITOCHONDRIAL_DNA = re.compile(
    r"mtDNA|[Mm]itochondrial (?:DNA|genome|tRNA|12S|mutation)|tRNA ?\(?(?:Leu|Lys|Ser)|\bMT-[A-Z]"
)
_MITOCHONDRIAL_LENGTH = 16_569
_LONGEST_TRANSCRIPT = 110_000
# Read as amino acids, these are common: Ala>Thr, Gly>Cys, and the changes made to alanine.
_LIKELY_PROTEIN = {"AT", "TA", "GC", "CG", "CA"}
# These need two changed bases as amino acids, and are seldom made on purpose.
_SURELY_DNA = {"CT", "TC", "AC", "GT", "TG"}
# Few proteins have more residues.
_LONG_PROTEIN = 1000


def settle_levels(text: str, changes: Sequence[Change]) -> list[Change]:
    """Give the changes one of HGVS's levels. C677T could be bases or amino acids."""
    stated = defaultdict(set)
    for change in changes:
        if change.level:
            stated[_identify(change)].add(change.level)
    codons = {change.start for change in changes if change.level == "p"}
    symbols = [change for change in changes if len(change.old) == len(change.new) == 1]
    has_protein_symbols = any(change.level == "p" for change in symbols)
    has_dna_symbols = any(c.old + c.new in _SURELY_DNA and not c.level for c in symbols)
    is_mitochondrial = (
        any(change.level in ("", "DNA") for change in changes)
        and all(change.level != "c" for change in changes)
        and bool(_MITOCHONDRIAL_DNA.search(text))
    )

    def is_protein(change: Change) -> bool:
        if levels := stated[_identify(change)]:
            return "p" in levels
        position, pair = int(change.start), change.old + change.new
        # G472A beside Val158Met is the base in that codon.
        if pair in _SURELY_DNA or position >= _LONG_PROTEIN or str((position + 2) // 3) in codons:
            return False
        return pair in _LIKELY_PROTEIN or (has_protein_symbols and not has_dna_symbols)

    def settle(change: Change) -> str:
        if change.level not in ("", "DNA"):
            return change.level
        if not change.level and is_protein(change):
            return "p"
        if levels := stated[_identify(change)] & {"c", "g", "m", "n"}:
            return min(levels)
        position = int(change.start) if change.start.isdigit() else 0
        if position > _LONGEST_TRANSCRIPT:
            return "g"
        return "m" if is_mitochondrial and 0 < position <= _MITOCHONDRIAL_LENGTH else "c"

    return [replace(change, level=settle(change)) for change in changes]


def _identify(change: Change) -> tuple[str, ...]:
    return *locate(change.start, change.old), *locate(change.start, change.new)
