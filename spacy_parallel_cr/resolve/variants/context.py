"""Tell variants from the names and numbers that look like them, by the rest of the document."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ...mentions import Mention
from .changes import locate, read_change
from .forms import Needs
from .search import Hit

_NEAR = 40
_TOPIC_WORDS = (
    "mutat",
    "mutant",
    "variant",
    "polymorphi",
    "allel",
    "genotyp",
    "zygo",
    "substitut",
    "snp",
)
_VARIANT_WORD = (
    r"(?:(?i:muta(?:t|nt|gen)|variant|polymorphi|allel|substitut|missense|nonsense|transition"
    r"|transversion|single.nucleotide|knock-?in)|SNP)"
)
_CUE_AFTER = re.compile(rf"\)?[- ](?:[a-z]+ )?{_VARIANT_WORD}")
_CUE_BEFORE = re.compile(rf"{_VARIANT_WORD}[a-z]*[,:]? \(?$")
_ALLELE_AFTER = re.compile(r"\)?[- ](?:allele|genotype|variant|carrier|(?:homo|hetero)zygo|polym)")
_NAME_AFTER = re.compile(
    r"[- ](?:(?:[a-z]+ ){0,3}cell lines?|cells?\b|strain|antibod|receptor|gene\b|primer|reporter)"
)
_NAME_BEFORE = re.compile(
    r"(?i:\b(?:cat(?:alog(?:ue)?)?|no|lot|clone|antibody|strains?|lines?|model|grant|sigma"
    r"|isolate|patient|primers?)\b[ .,:#(]{1,3}|#|anti-)$"
)
_FIGURE_BEFORE = re.compile(
    r"(?i:\b(?:fig(?:ure)?|table|panel)s?\.? ?)(?:S?\d+[A-Z]?(?:, | and ))*$"
)
# Cell lines, genes and the like that are written as a substitution is, and often stand alone.
_WELL_KNOWN = re.compile(
    r"S100[A-Z]|T47D|T98G|H295R|L5178Y|A375[MP]|P450[A-Z]|C57[A-Z]|R26R|M13[FR]\S*"
    r"|E[12][AF]|H2[AS]|T[12][ADRW]|S1P|S6K|P2[AXY]|[AN]2A|C3H|G6P"
)
_WORD_BEFORE = re.compile(r"[A-Za-z0-9]+$")
# A symbol that ends in a digit or a small letter shows where the variant starts: JAK2V617F.
_GENE_WITH_SEAM = re.compile(r"[A-Za-z]{2,7}\d{1,2}|[A-Z]?[a-z]{2,6}|H?3")
# In capitals there is no seam, and these families have names like TMEM132D.
_GENE_IN_CAPITALS = re.compile(r"(?!TME$|CCD$|LRR$|CFA$)[A-Z]{3,6}")
_NON_CODING_ALLELE = re.compile(r"(?:IVS[-+\d ]+|(?<!\w)[-+]\d{3,5})[ACGT]{1,2}")
_SEPARATORS = ", ", " and ", ", and ", " or ", "/", "; ", " (", "+"


def has_topic_word(text: str) -> bool:
    lowered = text.lower()
    return any(word in lowered for word in _TOPIC_WORDS)


class Context:
    """What a document says about its doubtful matches."""

    def __init__(
        self, text: str, hits: Sequence[Hit], tagged: Sequence[Mention], others: Sequence[Mention]
    ) -> None:
        self.text = text
        self.hits = hits
        self.tagged = {(m.start, m.end) for m in tagged}
        self.others = others

    def supports(self, hit: Hit) -> bool:
        match hit.form.needs:
            case Needs.NOTHING:
                return True
            case Needs.TOPIC:
                found = True
            case Needs.CUE:
                found = self._is_cued(hit.match)
            case Needs.NO_NAME:
                found = hit.match[0] in self._symbols
            case Needs.GENE:
                found = self._follows_gene(hit.match)
            case Needs.SITE:
                found = self._is_allele(hit)
        return found and hit.match[0] not in self._names and not self._is_figure(hit.match)

    @cached_property
    def _has_topic_word(self) -> bool:
        return has_topic_word(self.text)

    @cached_property
    def _names(self) -> set[str]:
        return {self.text[m.start : m.end] for m in self.others if m.id}

    @cached_property
    def _words(self) -> set[str]:
        return set(re.findall(r"[A-Za-z0-9]+", self.text))

    @cached_property
    def _listed_edges(self) -> set[int]:
        """Where a neighbour in a list would touch a match that is likely to be a variant."""
        edges = set()
        for form, match in self.hits:
            if form.needs is Needs.NOTHING or (form.needs is Needs.NO_NAME and _is_long(match)):
                for separator in _SEPARATORS:
                    if self.text.startswith(separator, match.end()):
                        edges.add(match.end() + len(separator))
                    if self.text.endswith(separator, 0, match.start()):
                        edges.add(match.start() - len(separator))
        return edges

    @cached_property
    def _symbols(self) -> set[str]:
        """The wordings like V600E that are variants. Each means one thing in a document."""
        places = defaultdict(list)
        for form, match in self.hits:
            if form.needs is Needs.NO_NAME and not self._is_figure(match):
                places[match[0]].append(match)
        return {wording for wording, matches in places.items() if self._is_symbol(matches)}

    @cached_property
    def _residues(self) -> set[tuple[str, str]]:
        """Each position that a variant has, with its old and with its new residue."""
        hits = [hit for hit in self.hits if hit.form.kind != "allele" and self.supports(hit)]
        changes = map(read_change, hits)
        return {locate(c.start, residue) for c in changes for residue in (c.old, c.new) if residue}

    def _is_symbol(self, matches: list[re.Match[str]]) -> bool:
        if _WELL_KNOWN.fullmatch(matches[0][0]):
            return False
        n_named = sum(self._is_beside(m, _NAME_BEFORE, _NAME_AFTER) for m in matches)
        named = 2 * n_named >= len(matches)
        if _is_long(matches[0]):
            return not named or any(self._is_beside(m, _CUE_BEFORE, _CUE_AFTER) for m in matches)
        return not named and self._has_topic_word and any(map(self._is_cued, matches))

    def _follows_gene(self, match: re.Match[str]) -> bool:
        word = _WORD_BEFORE.search(self.text, max(0, match.start() - _NEAR), match.start())
        prefix = word[0] if word else ""
        if prefix + match[0] in self._names:
            return False
        if match[0] in self._symbols or prefix in self._names:
            return True
        if not _is_long(match):
            return False
        if _GENE_WITH_SEAM.fullmatch(prefix):
            return True
        in_capitals = len(match["start"]) > 2 and _GENE_IN_CAPITALS.fullmatch(prefix)
        stands_alone = len(prefix) > 2 and prefix in self._words
        return bool(in_capitals or stands_alone) and self._has_topic_word

    def _is_allele(self, hit: Hit) -> bool:
        change = read_change(hit)
        if hit.match[0][1] == ".":  # p.Thr26 or c.521CC
            return True
        if _NON_CODING_ALLELE.fullmatch(hit.match[0]):
            return True
        return len(change.start.lstrip("+-")) > 1 and (
            locate(change.start, change.new) in self._residues
            or bool(_ALLELE_AFTER.match(self.text, hit.match.end()))
        )

    def _is_cued(self, match: re.Match[str]) -> bool:
        listed = not self._listed_edges.isdisjoint(match.span())
        return (
            listed or match.span() in self.tagged or self._is_beside(match, _CUE_BEFORE, _CUE_AFTER)
        )

    def _is_figure(self, match: re.Match[str]) -> bool:
        return bool(_FIGURE_BEFORE.search(self.text, max(0, match.start() - _NEAR), match.start()))

    def _is_beside(
        self, match: re.Match[str], before: re.Pattern[str], after: re.Pattern[str]
    ) -> bool:
        start, end = match.span()
        return bool(
            before.search(self.text, max(0, start - _NEAR), start)
            or after.match(self.text, end, end + _NEAR)
        )


def _is_long(match: re.Match[str]) -> bool:
    """With a position of one digit, V600E's form is more often a name, such as E2F or T2D."""
    return len(match["start"]) > 1
