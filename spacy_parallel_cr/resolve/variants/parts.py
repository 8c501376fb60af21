"""The named parts from which the forms of variants are built.

Every repetition is bounded, so that time is linear in the text.
"""

from collections.abc import Iterable

from .residues import AMINO_CODES, AMINO_LETTERS, AMINO_NAMES, BASE_NAMES, STOP_WORDS


def _any_word(words: Iterable[str]) -> str:
    return f"(?i:{'|'.join(sorted(words, key=len, reverse=True))})"


def in_optional_brackets(part: str, name: str) -> str:
    """The part, with both of its brackets or with neither."""
    return rf"(?P<{name}>\()?{part}(?({name})\))"


# Edges and signs
START = r"(?<![A-Za-z0-9])(?!(?<=\d\.)\d)"
END = r"(?:(?![A-Za-z0-9])|(?<=\)))"
ARROW = r"(?:-{0,4} ?>|={1,2}>|-{2,4}|→|-?&gt;)"
BECOMES = rf"(?: ?{ARROW} ?|[- ]to[- ]| greater than )"
BECOMES_OR_SLASH = rf"(?:{BECOMES}| ?/ ?)"
DELTA = r"(?:Δ|[Dd]elta|DELTA)"
EDIT = r"(?i:del ?/?ins|ins ?/ ?del|indel|del(?-i:(?!ta))|ins|dup|inv)"

# Residues
BASE = "[ACGT]"
BASES = "[ACGT]{1,60}"
ANY_CASE_BASES = "(?:[ACGTU]{1,60}|[acgtu]{1,60})"
LETTER = f"[{AMINO_LETTERS}]"
CODE = _any_word(AMINO_CODES)
AMINO = f"(?:{CODE}|{LETTER})"
AMINO_NAME = _any_word(AMINO_NAMES)
AMINO_WORD = f"(?:{AMINO_NAME}|{CODE})"
BASE_NAME = _any_word(BASE_NAMES)
STOP = rf"(?:{_any_word(STOP_WORDS)}|X|\*)"
PEPTIDE = f"(?:{CODE}{{1,20}}|{LETTER}{{1,40}})"

# Positions and sizes
NUMBER = r"[1-9]\d{0,4}"
LONG_NUMBER = r"(?:\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d{1,9})"
OFFSET = r"(?: ?[-+] ?(?:\d{1,6}(?:\.\d)? ?kb|\d{1,6}|\?))"
INTRON = r"(?:IVS|ivs|Ex|EX|[Ii]nt)[- ]?(?:\d{1,3}[a-bA-B]?|[IV]{1,4})"
SITE = rf"(?:{INTRON}(?: ?nt)?{OFFSET}|[-+*]?{LONG_NUMBER}{OFFSET}?)"
SITES = rf"(?P<start>{SITE})(?: ?_ ?(?P<end>{SITE}))?"
UNCERTAIN_SITE = rf"\((?:{SITE}|\?)_(?:{SITE}|\?)\)"
DNA_LEVEL = r"(?P<level>[cgmnr]|mt)(?:\. ?|(?=\d{3}))"
# The 6 of "IL-6-174G/C" or "interleukin 6 -174G/C" is no position.
GENE_NUMBER = r"(?:(?<=[A-Za-z])-|(?<=[A-Za-z]-))\d\d? ?[-+]|\d\d? [-+]\d"
# A sign may touch the gene before it: TNF-308G/A.
DNA_START = rf"(?:{START}|(?=[-+]\d|c\.\d))(?:{DNA_LEVEL}|nt\.? ?|(?!{GENE_NUMBER}))"
PROTEIN_LEVEL = r"(?P<level>p)(?:\. ?|(?!H\d))"
UNIT = r"(?i:[km]bp?|bps?|nts?|(?:kilo|mega)?base(?:[- ]?pair)?s?|nucleotides?|amino[- ]acids?)"
_NUMERALS = "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"
COUNTS = {"single": 1} | {word: count for count, word in enumerate(_NUMERALS, 1)}
SIZE = rf"(?:{LONG_NUMBER}(?:\.\d{{1,3}})?|{_any_word(COUNTS)})[- ]{{0,2}}{UNIT}"
REPEATS = r"(?:\([ACGT]{2,12}\)(?:\d{1,4}|n|\(\d{1,4}\)|\(n\))[ACGT]{0,12}){1,6}"
STRETCH = rf"(?:{ANY_CASE_BASES}|{SIZE}|\d{{1,6}}|{REPEATS}|\({BASES}\))"
# After a space, only capitals or a size: "del a" and "dup 2" are too often something else.
AFFECTED = rf"(?: (?=[ACGT]|{SIZE}))?"
FRAMESHIFT = rf" ?(?P<kind>[Ff]s|ext)(?: ?{STOP}? ?(?P<stop>\d{{1,4}}|\?)|{STOP}|ins{BASES})?"

# Words
RESIDUE = rf"(?:{AMINO_WORD}|{BASE_NAME}|{BASE}{{1,3}}|{LETTER})"
GLOSS = r"(?: residue| codon)?(?: ?\([A-Za-z]{1,13}\))?(?: residue)?"
ARTICLE = r"(?:(?:an?|the) )?(?:premature )?"
REPLACED = r"(?:(?:is|was|being) )?(?:(?:replaced|substituted|changed|mutated|substitution) )?"
EXCHANGE = rf"(?:{BECOMES}| {REPLACED}(?P<link>to|by|with|into|for|instead of) ){ARTICLE}"
EVENT = (
    r"(?:substitution|transition|transversion|mutation|change|exchange|replacement|conversion"
    r"|polymorphism|variant|variation|alteration|SNP)s?"
)
QUALIFIER = r"(?:single|point|missense|nonsense|silent|base|pair|nucleotide|amino|acid)"
PLACE = (
    r"(?:[Cc]odon|[Rr]esidue|[Aa]mino[- ]acid|[Nn]ucleotide(?: pair)?|[Pp]osition|base(?: pair)?"
    r"|nt\.?|bp|np|cDNA|number)s?"
)
AT_SITE = (
    rf",? (?:(?:was |is )?(?:identified|found|detected|located|starting|occurring) )?"
    rf"(?:(?:at|in|of) (?:the )?(?P<place>(?:{PLACE}[ ]?){{1,3}})|at (?:the )?(?=[-+c]|\d{{2}}))"
    rf"(?:c\.)?(?P<start>{SITE})(?: position)?"
)
EDIT_WORD = r"(?i:insertion ?[-/] ?deletion|deletion[-/]insertion|deletion|insertion|duplication)"
EDIT_QUALIFIER = r"(?:nucleotide|genomic|tandem|in-frame|frameshift|(?:homo|hetero)zygous)"
