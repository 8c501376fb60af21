"""The ways in which variants are written. A pattern's groups fill the fields of a `Change`."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from . import parts as p
from .parts import in_optional_brackets
from .residues import AMINO_CODES, AMINO_NAMES, BASE_NAMES

# Quick patterns, of which a form's every match contains one. Forms are tried only near them.
Clues = tuple[str, ...]
RS_NUMBER: Clues = (r"s[ #]{0,2}\d\d\d", r"S[ #]{0,2}\d\d\d")
LAST_LETTER: Clues = (r"\d[ )>]?[A-Y*](?![A-Za-z0-9])",)
ARROW: Clues = (">", "→", "--", "&gt;", " greater than ")
TWO_BASES: Clues = (*ARROW, r"[ACGT] ?(?:[-/]|-?to[- ]) ?[ACGT]+\b", r"[-/](?<=[\d(][acgt].)")
TWO_LETTERS: Clues = (r"\d ?\(?[A-Y] ?(?:/|-*>|→) ?[A-Y]\b",)
SHORT_EDIT: Clues = (
    r"del(?<![a-mo-rt-z]del)(?:ins|[acgt]{1,60}\b|(?![a-z]))",
    r"ins(?<![a-z]ins)(?:[acgt]{1,60}\b|(?![a-z]))",
    r"dup(?!l)",
    r"inv(?![a-z])",
    r"[DI](?:el|ns|up|EL|NS|UP)(?![a-z])",
)
DELTA: Clues = ("Δ", "elta", "ELTA")
FRAMESHIFT: Clues = (r"fs(?:ins|(?![a-z]))", r"Fs(?![a-z])", r"ext(?:[*X?\d]|Ter)")
AMINO_CODE: Clues = (
    rf"(?:{'|'.join(AMINO_CODES)})(?![a-z])",
    rf"\d\)?(?=[A-Za-z]{{3}})(?:{p.CODE}|{p.STOP})",
)
RESIDUE_NAME: Clues = tuple(name[1:] for name in [*AMINO_NAMES, *BASE_NAMES] if " " not in name)
RESIDUE_WORD: Clues = (*RESIDUE_NAME, *AMINO_CODE)
PLACE: Clues = ("odon", "osition", "ucleotide", "esidue", r"mino.acid \d", *TWO_BASES, *AMINO_CODE)
EDIT_WORD: Clues = ("eletion", "nsertion", "uplication")


class Needs(Enum):
    """What else must hold before a match counts as a variant."""

    NOTHING = auto()
    NO_NAME = auto()  # Nothing shows it to be a name, as T47D is.
    GENE = auto()  # The word that it ends starts with a gene.
    TOPIC = auto()  # The document is about variants. The next two need this as well.
    CUE = auto()  # A word such as "polymorphism", or another variant, stands beside it.
    SITE = auto()  # It is called an allele, or another variant has its position.


@dataclass(frozen=True, kw_only=True)
class Form:
    """One way to write a variant. `kind` and `level` hold where the pattern has no such group.

    `name` is an example. `score` is about the share of its mentions whose span is exactly right in
    BioRED's training abstracts, and an estimate for a form that they lack.
    """

    name: str
    clues: Clues
    pattern: str
    score: float
    kind: str = "substitution"
    level: str = ""
    needs: Needs = Needs.NOTHING

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern + p.END, re.ASCII)


def _protein(change: str) -> str:
    """The change with or without its "p.", which may be followed by brackets."""
    return rf"{p.START}(?:{p.PROTEIN_LEVEL}(?P<predicted>\()?)?{change}(?(predicted)\))"


_POSITION = in_optional_brackets(rf"(?P<start>{p.NUMBER})", "around_position")
_BASE_CHANGE = rf"(?P<old>{p.ANY_CASE_BASES}){p.BECOMES}(?P<new>{p.ANY_CASE_BASES})(?:/{p.BASE})?"
_BASE_PAIR = r"(?P<old>[ACGT]{1,8}|[acgt])(?: ?/ ?|-)(?P<new>[ACGT]{1,8}|[acgt])(?:/[ACGT])?"
_LETTER_CHANGE = rf"(?P<old>{p.LETTER})(?P<start>{p.NUMBER})(?P<new>{p.LETTER}|X|\*|(?i:stop|ter))"
_RESIDUE_CHANGE = in_optional_brackets(
    rf"(?P<old>{p.RESIDUE}|{p.STOP}){p.GLOSS}(?:{p.EXCHANGE}|[-/])(?P<new>{p.RESIDUE}|{p.STOP}){p.GLOSS}",
    "around_change",
)
_EVENT = rf"(?:(?:[- ]{p.QUALIFIER}){{0,3}} {p.EVENT}(?: \(SNP\))?)"
_PEPTIDE_RANGE = (
    rf"(?P<old>{p.AMINO})(?P<start>{p.NUMBER})(?:[-_](?P<last>{p.AMINO})?(?P<end>{p.NUMBER}))?"
)

# Of two forms that match the same words, the earlier one wins.
NOTATIONS = [
    Form(
        name="rs7903146",
        score=0.99,
        clues=RS_NUMBER,
        pattern=rf"{p.START}(?:rs[ #]{{0,2}}|R[Ss](?=\d{{4}}))(?P<start>[1-9]\d{{2,10}})"
        rf"(?:{p.BASE}(?:[>/]?{p.BASE})?)?",
        kind="dbSNP",
    ),
    Form(
        name="c.215C>G",
        score=0.97,
        clues=TWO_BASES,
        pattern=rf"{p.DNA_START}{p.SITES}(?:,(?= [acgt]-*>))? ?"
        + in_optional_brackets(_BASE_CHANGE, "around_change"),
        level="DNA",
    ),
    Form(
        name="677C/T",
        score=0.91,
        clues=TWO_BASES,
        # Without a sign or a prefix, 2A-C is a figure and "11 T/T" a count.
        pattern=rf"(?!\d ?\(?[A-Za-z]|\d\d |\d{{1,9}}, ){p.DNA_START}{p.SITES}(?:,? )?"
        + in_optional_brackets(_BASE_PAIR, "around_change"),
        level="DNA",
        needs=Needs.TOPIC,
    ),
    Form(
        name="C/T(-13910)",
        score=0.8,
        clues=TWO_BASES,
        pattern=rf"{p.START}(?P<old>{p.BASE}){p.BECOMES_OR_SLASH}(?P<new>{p.BASE})"
        rf"\((?P<start>[-+]?{p.NUMBER})\)",
        level="DNA",
    ),
    Form(
        name="c.G215C",
        score=0.93,
        clues=(*LAST_LETTER, *ARROW),
        pattern=rf"{p.START}(?:{p.DNA_LEVEL}|(?=.\(?[-+]|.\(\d\d|.\d{{6}}))(?P<old>{p.BASE})"
        + in_optional_brackets(rf"(?P<start>{p.SITE})", "around_position")
        + rf" ?{p.ARROW}?(?P<new>{p.BASE})",
        level="DNA",
    ),
    Form(
        name="p.Val600Glu",
        score=0.99,
        clues=AMINO_CODE,
        pattern=rf"(?:{p.START}|(?<=[A-Z0-9])(?=[A-Z][a-z]))(?:{p.PROTEIN_LEVEL}(?P<predicted>\()?)?"
        rf"(?P<old>{p.CODE}|Ter)[- ]?{_POSITION}(?:{p.BECOMES_OR_SLASH}|[- ])?"
        rf"(?P<new>{p.CODE}|{p.STOP}|=|(?<=Met1)\?)(?: ?(?=\d\d)(?P=start))?(?![-(]?\d)"
        r"(?(predicted)\))",
        level="p",
    ),
    Form(
        name="p.V600E",
        score=0.98,
        clues=(r"p\.", r"p[A-Y]\d\d"),
        pattern=rf"{p.START}{p.PROTEIN_LEVEL}(?P<predicted>\()?(?P<old>{p.LETTER}|\*)"
        rf"(?P<start>{p.NUMBER}) ?>?(?P<new>{p.AMINO}|{p.STOP}|[=?])(?(predicted)\))",
    ),
    Form(
        name="V600E",
        score=0.97,
        clues=(*LAST_LETTER, *AMINO_CODE),
        pattern=rf"{p.START}{_LETTER_CHANGE}(?:/(?:{p.LETTER}|X)\b){{0,6}}",
        needs=Needs.NO_NAME,
    ),
    Form(
        name="BRAFV600E",
        score=0.95,
        clues=LAST_LETTER,
        pattern=rf"(?<=[A-Za-z0-9]){_LETTER_CHANGE}",
        needs=Needs.GENE,
    ),
    Form(
        name="A 1166C",
        score=0.8,
        clues=LAST_LETTER,
        pattern=rf"{p.START}(?!.\d{{1,5}}[A-Z])(?P<old>{p.LETTER}) ?(?P<start>[1-9]\d{{1,4}}) ?"
        rf"(?P<new>{p.LETTER})(?:/{p.LETTER})?",
        needs=Needs.CUE,
    ),
    Form(
        name="C677 to T",
        score=0.8,
        clues=(*ARROW, r" (?<=\d )(?:to|by) [A-Y]\b"),
        pattern=rf"{p.START}(?P<old>{p.LETTER})(?=\(?\d\d){_POSITION}(?:{p.BECOMES}| by )"
        rf"(?P<new>{p.LETTER})(?!\. [A-Z]\.)",  # Not initials: "grant F3506 to H. S."
        needs=Needs.TOPIC,
    ),
    Form(
        name="192Q/R",
        score=0.8,
        clues=(*TWO_LETTERS, *AMINO_CODE),
        pattern=rf"{p.START}(?P<start>[1-9]\d{{1,3}}) ?"
        + in_optional_brackets(
            rf"(?P<old>{p.AMINO})(?: ?{p.ARROW} ?|/)(?!(?P=old))(?P<new>{p.AMINO}|{p.STOP})",
            "around_change",
        ),
        level="p",
        needs=Needs.TOPIC,
    ),
    Form(
        name="p.Arg97ProfsTer23",
        score=0.94,
        clues=FRAMESHIFT,
        pattern=_protein(
            rf"(?!.\dfs\b)(?P<old>{p.AMINO}|{p.STOP})?(?P<start>{p.NUMBER})(?P<new>{p.AMINO})?"
            + p.FRAMESHIFT
        ),
        level="p",
    ),
    Form(
        name="c.1521_1523delCTT",
        score=0.96,
        clues=SHORT_EDIT,
        pattern=rf"{p.DNA_START}{p.SITES}(?: \d{{1,3}}N | (?={p.EDIT} ?[ACGT\d/])|(?(level) ?))"
        rf"(?P<kind>{p.EDIT})(?:{p.AFFECTED}(?P<affected>{p.STRETCH}|Alu))?"
        rf"(?: ?/?ins(?P<new>{p.STRETCH}))?",
        level="DNA",
    ),
    Form(
        name="p.Phe508del",
        score=0.88,
        clues=SHORT_EDIT,
        pattern=_protein(
            rf"{_PEPTIDE_RANGE} ?(?P<kind>{p.EDIT})(?P<affected>{p.PEPTIDE}|{p.STOP}|\d{{1,3}})?"
            rf"(?:ins(?P<new>{p.PEPTIDE}))?"
        ),
        level="p",
    ),
    Form(
        name="AFF344-345ins",
        score=0.75,
        clues=(*SHORT_EDIT, *EDIT_WORD),
        pattern=_protein(
            rf"(?P<affected>{p.PEPTIDE}) ?(?P<start>{p.NUMBER})[-_](?P<end>{p.NUMBER}) ?"
            rf"(?P<kind>{p.EDIT_WORD}|{p.EDIT})"
        ),
        level="p",
    ),
    Form(
        name="p.990delM",
        score=0.8,
        clues=SHORT_EDIT,
        pattern=_protein(
            rf"(?P<start>{p.NUMBER})(?:[-_](?P<end>{p.NUMBER}))?(?P<kind>{p.EDIT})"
            rf"(?P<affected>{p.PEPTIDE})"
        ),
        level="p",
    ),
    Form(
        name="ΔF508",
        score=0.8,
        clues=(*DELTA, *SHORT_EDIT),
        pattern=rf"(?:{p.START}|(?=Δ))(?P<kind>{p.DELTA}|[Dd]el)[- ]?{_PEPTIDE_RANGE}",
        level="p",
        needs=Needs.TOPIC,
    ),
    Form(
        name="Δ32",
        score=0.8,
        clues=DELTA,
        pattern=rf"(?P<kind>{p.DELTA})(?:[1-9]\d{{1,4}}|\d(?=-\d\d))(?:-\d{{1,5}})?",
        needs=Needs.TOPIC,
    ),
    Form(
        name="delTTCA",
        score=0.82,
        clues=SHORT_EDIT,
        pattern=rf"{p.START}(?P<kind>{p.EDIT})"
        rf"(?: ?{p.SIZE}|{p.BASES}| {p.BASE}{{2,60}}|\d{{2,6}}(?:[-_]\d{{1,6}})?(?:{p.BASES})?)",
        needs=Needs.TOPIC,
    ),
    Form(
        name="c.(4071+1_4072-1)_(5154+1_5155-1)del",
        score=0.8,
        clues=SHORT_EDIT,
        pattern=rf"{p.START}[cg]\.{p.UNCERTAIN_SITE}_{p.UNCERTAIN_SITE}(?:del|dup)",
        kind="other",
    ),
    Form(
        name="4G/5G",
        score=0.8,
        clues=(r"/(?<=\d[ACGT]/)\d",),
        pattern=rf"{p.START}\d(?P<base>{p.BASE})/\d(?P=base)",
        kind="other",
        needs=Needs.CUE,
    ),
    Form(
        name="(CA)19",
        score=0.56,
        clues=(r"\((?=[ACGT]{2})",),
        pattern=rf"{p.REPEATS}",
        kind="other",
        needs=Needs.TOPIC,
    ),
]

WORDINGS = [
    Form(
        name="glycine to arginine at codon 12",
        score=0.93,
        clues=PLACE,
        pattern=rf"{p.START}{_RESIDUE_CHANGE}{_EVENT}?{p.AT_SITE}",
    ),
    Form(
        name="codon 12 (GGT>GAT)",
        score=0.75,
        clues=PLACE,
        pattern=rf"{p.START}(?P<place>[Cc]odon|[Nn]ucleotide|[Pp]osition) (?P<start>{p.SITE})"
        rf"(?: {p.EVENT})?,? (?:from )?{_RESIDUE_CHANGE}",
    ),
    Form(
        name="glycine 12 to arginine",
        score=0.82,
        clues=RESIDUE_WORD,
        pattern=rf"{p.START}(?P<old>{p.AMINO_WORD}){p.GLOSS}(?:[- ]?| at (?:{p.PLACE} ){{1,2}})"
        rf"{_POSITION}(?:{p.EXCHANGE}|[- ]?)(?P<new>{p.AMINO_WORD}|{p.STOP})(?![- ]?\d)",
        level="p",
    ),
    Form(
        name="glycine to arginine",
        score=0.88,
        clues=RESIDUE_WORD,
        pattern=rf"{p.START}(?P<old>{p.AMINO_WORD}|{p.BASE_NAME}){p.GLOSS}{p.EXCHANGE}"
        rf"(?P<new>{p.AMINO_WORD}|{p.BASE_NAME}|{p.STOP})(?:[- ]?(?P<start>{p.NUMBER})|{p.GLOSS})",
        needs=Needs.TOPIC,
    ),
    Form(
        name="G>A",
        score=0.88,
        clues=TWO_BASES,
        pattern=rf"{p.START}(?P<old>{p.BASE}{{1,3}}){p.BECOMES}(?P<new>{p.BASE}{{1,3}})",
        needs=Needs.TOPIC,
    ),
    Form(
        name="G/A",
        score=0.88,
        clues=(*TWO_BASES, *AMINO_CODE),
        pattern=rf"{p.START}(?P<old>{p.CODE}|{p.BASE})/(?!(?P=old))(?P<new>{p.CODE}|{p.BASE})",
        needs=Needs.CUE,
    ),
    Form(
        name="CAG repeat",
        score=0.5,
        clues=("repeat",),
        pattern=rf"{p.START}{p.BASE}{{2,6}}[- ]repeats?",
        kind="other",
        needs=Needs.TOPIC,
    ),
    Form(
        name="32-bp deletion",
        score=0.45,
        clues=EDIT_WORD,
        pattern=rf"{p.START}(?P<affected>{p.SIZE}|{p.BASE}{{2,60}}|{p.BASE_NAME})"
        rf"(?: {p.EDIT_QUALIFIER}| \(\w{{1,20}}\)){{0,3}} (?P<kind>{p.EDIT_WORD})(?:{p.AT_SITE})?",
    ),
    Form(
        name="deletion of 6 bp",
        score=0.4,
        clues=EDIT_WORD,
        pattern=rf"{p.START}(?P<kind>{p.EDIT_WORD}) (?:of {p.ARTICLE}|(?=\())"
        + in_optional_brackets(
            rf"(?P<affected>{p.SIZE}|{p.BASES}|{p.BASE_NAME}|{p.REPEATS})", "around_bases"
        )
        + rf"(?: residue| nucleotide| {p.BASES})?(?:{p.AT_SITE})?",
    ),
]

ALLELES = [
    Form(
        name="-308A",
        score=0.97,
        clues=(*AMINO_CODE, r"\d ?[A-Y]{1,2}\b"),
        pattern=rf"{p.DNA_START}(?P<start>{p.SITE}) ?(?P<new>{p.CODE}|{p.LETTER}{{1,2}})"
        rf"(?:\+{p.BASE}{{2}})?",
        kind="allele",
        needs=Needs.SITE,
    ),
    Form(
        name="Cys326",
        score=0.83,
        clues=(r"[A-Y](?<!\w.)-?\d\d", *RESIDUE_WORD),
        pattern=_protein(
            rf"(?P<new>{p.AMINO}|{p.AMINO_NAME})(?P<start>(?:(?<={p.BASE})-)?{p.NUMBER})"
        ),
        kind="allele",
        needs=Needs.SITE,
    ),
    Form(
        name="T allele at -31",
        score=0.83,
        clues=(" allele at ",),
        pattern=rf"{p.START}(?P<new>{p.AMINO}) allele{p.AT_SITE}",
        kind="allele",
    ),
]
FORMS = [*NOTATIONS, *WORDINGS, *ALLELES]
FORMS_ON_TOPIC = [form for form in FORMS if form.needs in (Needs.TOPIC, Needs.CUE, Needs.SITE)]
FORMS_ANYWHERE = [form for form in FORMS if form not in FORMS_ON_TOPIC]
