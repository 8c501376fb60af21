"""Read what a match says has changed."""

import re
from dataclasses import dataclass

from .residues import BASE_NAMES, read_amino_acid, read_bases
from .search import Hit

_PROTEIN_PLACE = re.compile("codon|residue|amino", re.I)
# The changes in "g.[12A>G;15del];[76C>T]" share its prefix.
_OPEN_ALLELE = re.compile(r"\b([cgmnrp])\.\[(?:[^\]]|\][;+]\[)*$")
_LONGEST_ALLELE = 80
# How each edit starts when it is written out, the longer before the shorter.
_EDITS = {
    "delins": "delins",
    "del/ins": "other",
    "deletion/": "other",
    "deletion-": "other",
    "ins/": "other",
    "insertion/": "other",
    "insertion-": "other",
    "indel": "other",
    "δ": "del",
    **{edit: edit for edit in ("del", "ins", "dup", "inv", "fs", "ext")},
}


@dataclass(frozen=True, kw_only=True)
class Change:
    """A variant's parts, as the text has them. Any may be "".

    `level` is one of HGVS's letters, "DNA" if the text does not say which, or "" if it could be
    a protein too. It is "codon" for a base whose position is counted in codons.
    `old` and `last` are the residues at `start` and `end`. `affected` is what was
    deleted, inserted or duplicated. `stop` is where a shifted frame ends.
    """

    kind: str
    level: str
    start: str
    end: str
    old: str
    last: str
    new: str
    affected: str
    stop: str


def read_change(hit: Hit) -> Change:
    groups = hit.match.groupdict("")
    old, new = groups.get("old", ""), groups.get("new", "")
    # "Alanine for valine" names the new residue first, unless that one has the position.
    if groups.get("link") in ("for", "instead of") and not (
        0 <= hit.match.start("start") < hit.match.start("link")
    ):
        old, new = new, old
    written_kind = groups.get("kind", "").lower().replace(" ", "")
    kind = next((_EDITS[s] for s in _EDITS if written_kind.startswith(s)), hit.form.kind)
    start, end = (re.sub("[ ,]|nt", "", groups.get(name, "")) for name in ("start", "end"))
    text, first = hit.match.string, hit.match.start()
    allele = _OPEN_ALLELE.search(text, max(0, first - _LONGEST_ALLELE), first)
    level = groups.get("level", "")[:1] or (allele[1] if allele else hit.form.level)
    if old == new and f"{old}/{new}" in hit.match[0]:  # A genotype, not a silent change.
        kind = "allele"
    return Change(
        kind="delins" if kind == "del" and new else kind,
        level=level or _infer_level(hit, start, old, new),
        start=start,
        end=end,
        old=old,
        last=groups.get("last", ""),
        new=new,
        affected=groups.get("affected", ""),
        stop=groups.get("stop", ""),
    )


def _infer_level(hit: Hit, start: str, old: str, new: str) -> str:
    place = hit.match.groupdict("").get("place", "")
    if not all(read_bases(residue) for residue in (old, new) if residue):
        return "p"
    if _PROTEIN_PLACE.search(place):
        # A base in a codon has no position of its own, but whole codons name amino acids.
        return "p" if len(old) == len(new) == 3 else "codon"
    is_symbol = start.isdigit() and len(old) == 1 and not place and "trans" not in hit.match[0]
    return "" if is_symbol else "DNA"


def locate(position: str, residue: str) -> tuple[str, str]:
    """A key that 326Ile shares with I326, and the genotype 677TT with 677T."""
    letters = BASE_NAMES.get(residue.lower(), residue)
    return position.lstrip("+-"), read_amino_acid(letters) or read_amino_acid(letters[:1])
