"""Titles and sentences in capitals, whose ordinary words must not be taken for symbols."""

import re
from collections.abc import Iterator
from itertools import pairwise

from .normalise import FUNCTION_WORDS, SOFT_HYPHEN, fold

# A clause with no lower case but that of "p53", "mRNA" and "SNPs". An initial does not end it.
# The last choice never matches. Without it, Python before 3.11.5 ends the match in the wrong place.
_RUN = re.compile(
    r"[A-Z](?:[^a-z\r\n\t.!?:;]|\.(?=\S)|(?<=\b[A-Z])\.|\b[a-z]{1,3}-?[A-Z\d]"
    r"|(?<=[A-Z])(?:s\b|[a-z][A-Z\d])|(?!)){6,}+"
)
_CLAUSE_START = re.compile(r"(?:^|[\r\n\t.!?:;])[\W\d]*$")
_WORD = re.compile(rf"[^\W\d_\u0370-\u03ff](?:[^\W\d_\u0370-\u03ff]|{SOFT_HYPHEN})*+")
_ONSET = (
    r"(?:[b-df-hj-np-tv-xz]|[bcfgkp]l|[bcdfgpt]r|s?[cp]h[lr]?|[st]hr?|[rw]h|wr|[gkp]n|ps"
    r"|s[cjklmnpqtw]|s[cp][lr]|str|[dt]w)?"
)
_CODA = (
    r"(?:[bcdfgklmnprstwxz]|ff|ll|[cgpst]h|[lnr][cdfgkt]|r[blmnp]|[ls][mp]|m[bnp]|[cfpsx]t|[cs]k"
    r"|[lnrt]ch|(?:[flnprw]|ng)th|[lmr]ph|ght|thm|g[mn]|w[dln]|[nr]st|nct|hn)?s?"
)
# It starts and ends as English words do, and is no sequence of bases.
_WORD_SHAPE = re.compile(rf"(?![acgtu]+$)(?=.{{5}}){_ONSET}[aeiouy](?:[a-z]*[aeiouy])?{_CODA}")
# Their shape does not tell these from symbols such as HIV and TERT.
_SHORT_WORDS = FUNCTION_WORDS | frozenset(
    """able acid acne act acyl add age aged aim air ant anti apex area arm arms art atom away axis
    axon baby back bad bag band bar base bat bed bee beef bell best beta bias big bile bind bird
    bite blue body bond bone born box boy bud burn call camp cap care case cast cat cell chip cis
    city clot co coat code cold coli coma come cone copy cord core corn cost cow crop cure cut cyst
    dark data date day de dead deaf deep diet disc disk dog done dose down drop drug dry dual duct
    due dust dye ear ease east easy eat edge egg end era even ever exon eye face fact fail fall far
    farm fast fat fate fear fed feed feet few find fine fire fish fit five flow flu fly fold food
    foot form four fox free frog full gain gait gall gap gas gel gene germ get girl give goal goat
    gold good gout gray grey grow gum gut hair half hand hard harm head heal heat heel help hen her
    high hip his hit hole home homo hope host hot hour ice ill ion iris iron jaw job key kid kill
    kind knee know lack lag lamb last late law lead leaf lean left leg lens less life like limb line
    link lip list live load lobe loci long look loop loss lost low lung made main make male man many
    map mass mast mean meat men mice mild milk mind mode mole mood much must nail name near neck
    need net new next nine node non nose note novo now nude null odd off oil old once one open oral
    ova over own pain pair palm part past path peak pig pill plan play plus poly pool poor pore post
    pre pro pulp pump pure race rare rash rat rate ray read real red rest rib rice rich ring rise
    risk rod role room root rule run sac safe salt same scan scar sea see seed seen self set sex
    show sick side sign site situ six size skin slow soft soil son soy spot star stem step stop sub
    sun tag tail take task tea team tear ten term test time tip toe toll tool top tree tube turn
    twin two type unit upon urea use used van vein view vivo von vs wall war wave way weak week well
    west wet why wide wild wine wing work worm year you zinc zone""".split()  # noqa: SIM905
)


def lower_capitals(text: str) -> str:
    """The text with the ordinary words of its clauses in capitals as a sentence would have them."""
    clauses = list(_find_clauses(text))
    if not clauses:
        return text
    edges = [0, *(edge for run, _ in clauses for edge in run.span()), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))
    elsewhere = {word.strip(".,;:()") for word in set(rest.replace("-", " ").split())}
    parts, done = [], 0
    for run, words in clauses:
        for found in words:
            word = found[0]
            if word in elsewhere and len(word) > 1:
                continue
            is_name = word.title() in elsewhere and word.lower() not in elsewhere and len(word) > 4
            is_first = found.start() == run.start() and _starts_clause(run)
            form = word.capitalize() if is_name or is_first else word.lower()
            if len(form) == len(word):
                parts += [text[done : found.start()], form]
                done = found.end()
    return "".join([*parts, text[done:]])


def _find_clauses(text: str) -> Iterator[tuple[re.Match[str], list[re.Match[str]]]]:
    """Each run of capitals that is no mere list of symbols, with its ordinary words."""
    for run in _RUN.finditer(text):
        words = list(filter(_is_ordinary, _WORD.finditer(text, *run.span())))
        telling = [word for word in words if word[0] not in ("AND", "OR")]
        has_phrase = any(text[a.end() : b.start()] == " " for a, b in pairwise(telling))
        is_heading = (
            any(len(word[0]) >= 6 for word in words)
            and not text[run.end() : run.end() + 1].islower()
            and ("," not in run[0] or any(len(word[0]) >= 9 for word in words))
            and _starts_clause(run)
        )
        if has_phrase or is_heading:
            yield run, words


def _starts_clause(run: re.Match[str]) -> bool:
    return bool(_CLAUSE_START.search(run.string, max(run.start() - 12, 0), run.start()))


def _is_ordinary(found: re.Match[str]) -> bool:
    text, (start, end), word = found.string, found.span(), fold(found[0]).lower()
    before, after = text[max(start - 6, 0) : start], text[end : end + 2]
    if not found[0].isupper() or before[-1:].isalnum() or after[:1].islower():
        return False
    if len(word) == 1:
        # Not the letters of "VITAMIN A" and "T CELLS".
        is_article = word == "a" and before.lower().rstrip().rpartition(" ")[2] in FUNCTION_WORDS
        return is_article or (word == "s" and before.endswith(("'", "’")))
    # As in "NOTCH1", "COVID-19" and "(ELISA)".
    is_marked = after[:1].isdigit() or (before.endswith("(") and after.startswith(")"))
    if (is_marked and len(word) <= 6) or (re.match(r"-\d", after) and len(word) <= 5):
        return False
    singular = word.removesuffix("s") if len(word) > 3 else word
    return not _SHORT_WORDS.isdisjoint([word, singular]) or bool(_WORD_SHAPE.fullmatch(word))
