"""Write the variant IDs of tmVar and BioRED as this package does, so that they can be scored.

It shares no code with the finder, so that a fault there cannot hide in the gold IDs too.
"""

import re

_LETTERS = "ACDEFGHIKLMNPQRSTVWYX*"
_CODES = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr Ter Ter"
_AMINO_ACIDS = dict(zip(_LETTERS, _CODES.split()))
_POSITION = r"(?:[-*]?\d{1,9}|IVS\d{1,3})(?:[-+]\d{1,9})?"


def to_variant_id(written: str) -> str:
    """The ID for "rs7903146" or "p|SUB|V|600|E", or "" if it says too little for one."""
    written = written.strip()
    if re.fullmatch(r"rs\d+", written, re.I):
        return f"dbSNP:{written.lower()}"
    level, _, rest = written.partition("|")
    kind, *fields = rest.split("|")
    # Without a level, letters that can be bases are taken for bases.
    if not level:
        level = "p" if re.search("[DEFHIKLMNPQRSVWXY]", "".join(fields).replace("IVS", "")) else "c"
    if level not in ("p", "c", "g", "m"):
        return ""
    change = _write_protein(kind, fields) if level == "p" else _write_dna(kind, fields)
    return change and f"HGVS:{level}.{change}"


def _write_protein(kind: str, fields: list[str]) -> str:
    code = _AMINO_ACIDS.get
    match kind, fields:
        case "SUB", [old, position, new] if position.isdigit() and code(old) and code(new):
            return f"{code(old)}{position}{'=' if old == new else code(new)}"
        case "FS", [old, position, new, stop] if position.isdigit() and code(old):
            ending = f"{code(new)}fsTer{stop}" if code(new) and stop else "fs"
            return f"{code(old)}{position}{ending}"
        case "DEL" | "DUP", [site, residues, *_] if residues and all(map(code, residues)):
            if re.fullmatch(r"\d+(_\d+)?", site):
                ends = zip((residues[0], residues[-1]), site.split("_"))
                return "_".join(f"{code(residue)}{end}" for residue, end in ends) + kind.lower()
    return ""


def _write_dna(kind: str, fields: list[str]) -> str:
    match kind, fields:
        case "SUB", [old, site, new] if old != new and {old, new} <= set("ACGT"):
            site = _write_range(site, 1)
            return site and f"{site}{old}>{new}"
        case "DEL" | "DUP", [site, bases, *_] if re.fullmatch(r"[ACGT]*|\d{1,9}", bases):
            site = _write_range(site, int(bases) if bases.isdigit() else len(bases))
            return site and site + kind.lower()
        case "INS", [site, bases] if re.fullmatch(r"[ACGT]+|\d+", bases):
            site = _write_range(site, 2)
            return site and f"{site}ins{f'N[{bases}]' if bases.isdigit() else bases}"
        case "INDEL", [site, bases] if re.fullmatch("[ACGT]+", bases):
            site = _write_range(site, 1)
            return site and f"{site}delins{bases}"
    return ""


def _write_range(site: str, length: int) -> str:
    site = site.removeprefix("+")
    if not re.fullmatch(f"{_POSITION}(?:_{_POSITION})?", site):
        return ""
    if "_" in site or length <= 1:
        return site
    return f"{site}_{int(site) + length - 1}" if site.isdigit() else ""
