"""Write a change in HGVS's notation."""

import re

from .changes import Change
from .parts import COUNTS
from .residues import read_amino_acid, read_bases, read_peptide

_POSITION = re.compile(r"[-*]?\d+(?:[-+](?:\d+|\?))?|IVS\d+[a-b]?[-+]\d+")
_INTRON = re.compile(r"(?:IVS|int)-?(\d+[ab]?|[IV]+)(?=[-+])", re.I)
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII"]
_COUNT = re.compile(rf"(\d+|{'|'.join(COUNTS)})(?:[- ]*(?:bps?|nts?|base.*|nucleotides?))?")


def write_hgvs(change: Change) -> str:
    """The description, such as "p.Val600Glu", or "" if the text says too little for one."""
    if change.level not in ("p", "c", "g", "m", "n", "r") or not change.start:
        return ""
    body = _write_protein(change) if change.level == "p" else _write_dna(change)
    return body and f"{change.level}.{body.lower() if change.level == 'r' else body}"


def _write_protein(change: Change) -> str:
    old, last, new = map(read_amino_acid, (change.old, change.last, change.new))
    affected = read_peptide(change.affected)
    if change.kind in ("del", "dup"):
        old, last = old or affected[:3], last or affected[-3:]
    if not (old and change.start.isdigit()) or (change.end and not last):
        return ""
    site = old + change.start + (f"_{last}{change.end}" if change.end else "")
    match change.kind:
        case "substitution" if new or change.new in ("=", "?"):
            return site + ("=" if new == old else new or change.new)
        case "fs" if new and change.stop:
            return f"{site}{new}fsTer{change.stop}"
        case "fs":
            return f"{site}fs"
        case "ext" if new and change.stop:
            return f"{site}{new}extTer{change.stop}"
        case "del" | "dup":
            return site + change.kind
        case "ins" if affected and change.end:
            return f"{site}ins{affected}"
        case "delins" if inserted := read_peptide(change.new or change.affected):
            return f"{site}delins{inserted}"
    return ""


def _write_dna(change: Change) -> str:
    start, end = _write_position(change.start), _write_position(change.end)
    if not start or (change.end and not end):
        return ""
    old, new, affected = map(read_bases, (change.old, change.new, change.affected))
    count = _COUNT.fullmatch(change.affected)
    length = len(affected or old) or (int(COUNTS.get(count[1], count[1])) if count else 0)
    match change.kind:
        case "substitution" if len(old) == len(new) == 1 and not end:
            return f"{start}{old}>{new}" if old != new else ""
        case "substitution" if old and new and (site := _write_range(start, end, length)):
            return f"{site}delins{new}"
        case "del" | "dup" | "inv" if length or not change.affected:
            site = _write_range(start, end, length)
            return site and site + change.kind
        # An insertion lies between two bases.
        case "ins" if length and (site := _write_range(start, end, 2)):
            return f"{site}ins{affected or f'N[{length}]'}"
        case "delins" if inserted := new if change.new else affected:
            site = _write_range(start, end, length if change.new else 0)
            return site and f"{site}delins{inserted}"
    return ""


def _write_position(written: str) -> str:
    if intron := _INTRON.match(written):
        number = _ROMAN.index(intron[1]) + 1 if intron[1] in _ROMAN else intron[1].lower()
        written = f"IVS{number}{written[intron.end() :]}"
    written = written.removeprefix("+")
    return written if _POSITION.fullmatch(written) else ""


def _write_range(start: str, end: str, length: int) -> str:
    """The range that `length` bases cover, or "" if it is unclear. 0 is an unknown length."""
    if end:
        # 1782_83 is short for 1782_1783.
        is_short = start.isdigit() and end.isdigit() and len(end) < len(start)
        return f"{start}_{start[: -len(end)] if is_short else ''}{end}"
    first, hyphen, second = start.partition("-")
    if hyphen and first.isdigit() and second.isdigit():
        # Older papers write a range with a hyphen, which otherwise counts into an intron.
        last = int(first[: -len(second)] + second)
        if last - int(first) + 1 == length > 1 or (not length and int(second) > int(first)):
            return f"{first}_{last}"
    if length <= 1:
        return start
    stem = start.rstrip("0123456789")
    if stem == start:
        return ""
    distance = int(start[len(stem) :]) + (1 - length if stem.endswith("-") else length - 1)
    return f"{start}_{stem}{distance}" if distance > 0 else ""
