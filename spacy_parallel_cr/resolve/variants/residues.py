"""The ways to write an amino acid or a base."""

# One letter, three letters, and the names.
_AMINO_ACIDS = [
    ("A", "Ala", "alanine"),
    ("C", "Cys", "cysteine", "cystine"),
    ("D", "Asp", "aspartic acid", "aspartate", "aspartic"),
    ("E", "Glu", "glutamic acid", "glutamate", "glutamic"),
    ("F", "Phe", "phenylalanine"),
    ("G", "Gly", "glycine"),
    ("H", "His", "histidine"),
    ("I", "Ile", "isoleucine"),
    ("K", "Lys", "lysine"),
    ("L", "Leu", "leucine"),
    ("M", "Met", "methionine"),
    ("N", "Asn", "asparagine"),
    ("P", "Pro", "proline"),
    ("Q", "Gln", "glutamine"),
    ("R", "Arg", "arginine"),
    ("S", "Ser", "serine"),
    ("T", "Thr", "threonine"),
    ("V", "Val", "valine"),
    ("W", "Trp", "tryptophan", "tryptophane"),
    ("Y", "Tyr", "tyrosine"),
]
STOP = "Ter"
STOP_WORDS = ["ter", "term", "stop", "stop codon", "termination codon"]
AMINO_LETTERS = "".join(row[0] for row in _AMINO_ACIDS)
AMINO_CODES = [row[1] for row in _AMINO_ACIDS]
AMINO_NAMES = [name for row in _AMINO_ACIDS for name in row[2:]]
BASE_NAMES = {
    "adenine": "A",
    "adenosine": "A",
    "cytosine": "C",
    "cytidine": "C",
    "guanine": "G",
    "guanosine": "G",
    "thymine": "T",
    "thymidine": "T",
}
_CODES = {spelling.lower(): row[1] for row in _AMINO_ACIDS for spelling in row}
_CODES |= dict.fromkeys(["x", "*", *STOP_WORDS], STOP)
# The standard genetic code, with each place of a codon running through T, C, A and G.
_GENETIC_CODE = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
_CODONS = [first + second + third for first in "TCAG" for second in "TCAG" for third in "TCAG"]
_CODES |= {codon.lower(): _CODES[letter.lower()] for codon, letter in zip(_CODONS, _GENETIC_CODE)}


def read_amino_acid(written: str) -> str:
    """The three-letter code for a letter, code, name or codon, or ""."""
    return _CODES.get(written.lower(), "")


def read_peptide(written: str) -> str:
    """The three-letter codes for "AlaPhe" or "AF", or ""."""
    for width in 3, 1:
        pieces = [written[i : i + width] for i in range(0, len(written), width)]
        codes = [read_amino_acid(piece) for piece in pieces]
        if all(codes) and not (width == 3 and any(map(read_bases, pieces))):
            return "".join(codes)
    return ""


def read_bases(written: str) -> str:
    """The capital letters for bases or a base's name, or ""."""
    bases = BASE_NAMES.get(written.lower(), written.upper())
    return "" if bases.strip("ACGTU") else bases
