"""The normal forms of a word. Lexicon keys depend on them: a change needs a new format version."""

import re
import unicodedata
from functools import lru_cache

# A part of the word that it stands in, which `fold` drops.
SOFT_HYPHEN = "\u00ad"
FUNCTION_WORDS = frozenset(
    """a about after all also an and any are as at be because been before between both but by
    can could did do does during each for from had has have he here how however if in into is it
    its may might more most no nor not of on only or other our out per she should since so some
    such than that the their them then there these they this those through thus to up us very
    via was we were what when where whereas whether which while who will with within without
    would yet""".split()  # noqa: SIM905
)

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron
    pi rho sigma sigma tau upsilon phi chi psi omega""".split()  # noqa: SIM905
_FOLDED_CHARACTERS = {
    **{0x3B1 + i: name for i, name in enumerate(_GREEK_NAMES)},
    **{0x391 + i: name.title() for i, name in enumerate(_GREEK_NAMES)},
    **dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-"),
    **dict.fromkeys([0x2018, 0x2019, 0x2032], "'"),
    0x2206: "Delta",
}

_IRREGULAR_PLURALS = {
    "axes": "axis",
    "calves": "calf",
    "children": "child",
    "corpora": "corpus",
    "feet": "foot",
    "foci": "focus",
    "foramina": "foramen",
    "ganglia": "ganglion",
    "geese": "goose",
    "genera": "genus",
    "leaves": "leaf",
    "lenses": "lens",
    "lice": "louse",
    "loci": "locus",
    "lumina": "lumen",
    "men": "man",
    "mice": "mouse",
    "mitochondria": "mitochondrion",
    "ova": "ovum",
    "sera": "serum",
    "spermatozoa": "spermatozoon",
    "taxa": "taxon",
    "teeth": "tooth",
    "women": "woman",
}
_BRITISH_SPELLINGS = {
    "haem": "hem",
    "aemi": "emi",
    "caec": "cec",
    "faec": "fec",
    "foet": "fet",
    "oestr": "estr",
    "oesoph": "esoph",
    "oedem": "edem",
    "sulph": "sulf",
    "umour": "umor",
    "olour": "olor",
    "viour": "vior",
    "fibre": "fiber",
    "centre": "center",
    "isation": "ization",
    "alling": "aling",
}
_BRITISH = re.compile("|".join(_BRITISH_SPELLINGS))


def _compile_rules(*rules: tuple[str, str, str]) -> list[tuple[tuple[str, ...], re.Pattern, str]]:
    """From what comes before, the endings and their substitute. The endings are a quick test."""
    return [
        (tuple(endings.split("|")), re.compile(f"(?<={before})(?:{endings})$"), common)
        for before, endings, common in rules
    ]


# Singular and plural meet in one form, which need not be a word: testis and testes in "teste".
_NUMBER_ENDINGS = _compile_rules(
    ("..", "ies|ie", "y"),
    ("..[tdrpl]", "ices|ex|ix", "ex"),
    ("..n", "ges|x", "x"),
    (".(?:ss|ch|sh|.x|us)", "es|e", ""),
    ("...[^i]", "i", "us"),
    ("...", "ae|um|ums", "a"),
    ("..", "omata", "oma"),
    ("...", "is", "e"),
    ("..[^sui]", "s", ""),
)
_NUMBER_ENDINGS_BY_LETTER = {
    letter: [rule for rule in _NUMBER_ENDINGS if any(ending[-1] == letter for ending in rule[0])]
    for letter in "seixma"
}
_DERIVATIONS = """ization ation atory ative ator atic ating ated ate izing ized ize ition ion ically
    ical ally ly ic al ary ar ory or er ous us ive ity ment ance ence ency ant ent ing ed an ex a e
    i o y""".split()  # noqa: SIM905
# Matched against the reversed word, so that one try finds the longest that leaves four letters.
_DERIVATION = "(?:{})(?=....)".format(
    "|".join(sorted((s[::-1] for s in _DERIVATIONS), reverse=True))
)
_TWO_DERIVATIONS = re.compile(f"(?:{_DERIVATION}){{0,2}}")
_STEM_ENDINGS = _compile_rules(
    ("..[^aeiou]", "ul", "l"),
    ("...[oey]", "s|t", ""),
    ("..n", "x", "g"),
    ("...", "yon|yo", ""),
    ("scri", "pt", "b"),
)
_ANY_STEM_ENDING = tuple(ending for endings, _, _ in _STEM_ENDINGS for ending in endings)
_DOUBLED_CONSONANT = re.compile(r"(?<=..)([^aeiou])\1+$")
_ROMAN_NUMERALS = {"I": "1", "II": "2", "III": "3", "IV": "4", "VI": "6", "VII": "7", "VIII": "8"}


def fold(word: str) -> str:
    """Drop accents and invisible characters, unify dashes and spell out Greek letters."""
    if word.isascii():
        return word
    decomposed = unicodedata.normalize("NFKD", word).translate(_FOLDED_CHARACTERS)
    return "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))


def _respell(found: re.Match[str]) -> str:
    return _BRITISH_SPELLINGS[found[0]]


# The keys and the encoder ask for each new word in turn.
@lru_cache(maxsize=10_000)
def uninflect(word: str) -> str:
    """The lower-case form that a folded word shares with its plural and its British spelling."""
    if len(word) > 2 and word[-1] == "s" and word[-2].isupper():
        word = word[:-1]
    word = word.lower()
    word = _BRITISH.sub(_respell, word)
    word = _IRREGULAR_PLURALS.get(word, word)
    if len(word) > 3:
        for endings, pattern, common in _NUMBER_ENDINGS_BY_LETTER.get(word[-1], ()):
            if word.endswith(endings) and (found := pattern.search(word)):
                return word[: found.start()] + common
    return word


def stem(word: str, uninflected: str) -> str:
    """The form that a word shares with its derivations: retina and retinal, mitosis and mitotic."""
    if word in _ROMAN_NUMERALS or len(uninflected) < 4 or not uninflected.isalpha():
        return _ROMAN_NUMERALS.get(word, uninflected)
    form = _TWO_DERIVATIONS.sub("", uninflected[::-1], 1)[::-1]
    if form.endswith(_ANY_STEM_ENDING):
        for endings, pattern, common in _STEM_ENDINGS:
            if form.endswith(endings):
                form = pattern.sub(common, form)
    return _DOUBLED_CONSONANT.sub(r"\1", form) if form[-1] == form[-2] else form
