"""Ground strings in all the sets of a pipeline, with its user's synonyms and blocked terms."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property
from numbers import Integral

from spacy.language import Language
from tqdm import tqdm

from ..errors import InputError
from ..grounding.engine import MAX_LENGTH, Match, ground
from ..grounding.indexing import open_index
from ..grounding.kinds import Kind
from ..grounding.ranker import read_packaged_ranker
from ..grounding.readings import Trim, is_denied, list_readings
from ..grounding.target import ANY_SPECIES, Target
from ..io.identifiers import list_spellings, tidy
from ..linking.usage import Usage
from ..mentions import Mention
from ..ontology.branches import Branches, keep_wanted
from ..ontology.organisms import ORGANISMS
from ..resolve.variants import VARIANT, find_variants
from ..text.tokenizer import Tokens
from .loading import (
    find_working_pipeline,
    get_matcher,
    list_harmonisers,
    list_reported_sets,
    read_bundled_base,
)

MAX_TOP = 50
# What makes a string such as "V600E" be read as a variant, although it stands alone.
_VARIANT_CUE = "The mutation "
_MAX_OTHER_WORDS = 2


class Grounder:
    def __init__(self, nlp: Language) -> None:
        self._nlp, self._matcher = nlp, get_matcher(nlp)
        # One that stands alone hands these on only when it annotates.
        for harmoniser in (pipe for pipe in list_harmonisers(nlp) if pipe.conventions):
            self._matcher.follow(harmoniser.conventions)
        known = *self._matcher.lexicons, VARIANT
        self.sets = [name for name in list_reported_sets(nlp) if name in known]
        self._lexicons = {s: own for s, own in self._matcher.lexicons.items() if s in self.sets}
        self._targets: dict[str, Target] = {}
        self._open_index = cache(open_index)

    def ground(
        self,
        texts: Sequence[str],
        top: int,
        threshold: float | None,
        species: str | None,
        sets: Collection[str] | None = None,
    ) -> list[list[Match]]:
        """Each distinct text is looked up once, in these of its sets or else in all."""
        if not isinstance(top, Integral) or not 1 <= top <= MAX_TOP:
            raise InputError(f"`top` is {top!r}. Give a whole number from 1 to {MAX_TOP}.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is {threshold!r}. Give a number from 0 to 1.")
        tidied = [tidy(text).encode(errors="replace").decode() for text in texts]
        found: dict[str, list[Match]] = {text: [] for text in tidied}
        distinct = [text for text in found if len(text) <= MAX_LENGTH]
        if len(distinct) < len(found):
            warnings.warn(
                f"A string of more than {MAX_LENGTH:,} characters is no name, and gets no match. "
                "To find the concepts in it, annotate it.",
                stacklevel=3,
            )
        names = [name for name in self.sets if sets is None or name in sets]
        taxon = self._find_taxon(species, names)
        self._prepare(names)
        for name in names:
            for text, more in zip(distinct, self._ground_in(name, distinct, top, taxon)):
                more = [match for match in more if match.score >= (threshold or 0)]
                found[text] = sorted(found[text] + more, key=lambda match: -match.score)[:top]
        return [list(found[text]) for text in tidied]

    def _ground_in(
        self, name: str, texts: list[str], top: int, taxon: str
    ) -> Iterator[list[Match]]:
        curation, target = self._matcher.curation, self._targets.get(name)
        found: Sequence[list[Match]] = [[]] * len(texts)
        if target is None:
            found = list(map(_read_variant, texts))
        elif not (taxa := target.lexicon.meta.get("taxa") if taxon else None) or taxon in taxa:
            # What is blocked makes way for others.
            limit = top + min(len(curation.blocked), MAX_TOP)
            species = taxa.index(taxon) if taxa else ANY_SPECIES
            found = ground(texts, target, read_packaged_ranker(), limit, species)
        is_curated = curation.blocked or any(rule.set == name for rule in curation.synonyms)
        for text, matches in zip(texts, found):
            yield self._curate(name, text, matches) if is_curated and text else matches

    def _curate(self, name: str, text: str, matches: list[Match]) -> list[Match]:
        """Rules also hold for the text without what adds nothing, unless it is a name already."""
        curation, lexicons = self._matcher.curation, self._matcher.lexicons
        is_name = any(match.kind in (Kind.NAME.label, Kind.SYNONYM.label) for match in matches)
        trimmed = [
            part for part, trim in list_readings(text, False).items() if trim == Trim.FILLERS
        ]
        for part in [text] if is_name else [*trimmed, text]:
            whole = ((0, len(part)),)
            synonyms = keep_wanted(
                curation.find_synonyms(Tokens(part), [name], lexicons), self._branches
            )
            kind = Kind.SYNONYM if part == text else Kind.VARIANT
            own = {m.id: Match(*m[1:5], kind.label) for m in synonyms if m.fragments == whole}
            others = [Mention(whole, name, match.id) for match in matches if match.id not in own]
            allowed = {mention.id for mention in curation.drop_blocked(part, others, lexicons)}
            matches = [*own.values(), *(match for match in matches if match.id in allowed)]
        return matches

    def _find_taxon(self, species: str | None, sets: Collection[str]) -> str:
        if not species:
            return ""
        lexicons = (lexicon for name, lexicon in self._lexicons.items() if name in sets)
        known = {taxon for lexicon in lexicons for taxon in lexicon.meta.get("taxa", ())} - {""}
        if not known:
            raise InputError("The species is for genes and cell lines. Choose Gene or CellLine.")
        words = set(str(species).lower().split())
        named = [organism.taxon for organism in ORGANISMS if words & set(organism.words.split())]
        numbers = (own.rpartition(":")[2] for own in list_spellings(str(species)))
        wanted = [*named, *(f"NCBITaxon:{number}" for number in numbers)]
        if taxon := next((own for own in wanted if own in known), None):
            return taxon
        listed = [f"{o.words.split()[0]} ({o.taxon})" for o in ORGANISMS if o.taxon in known]
        raise InputError(
            f"The chosen sets have nothing of the species {species!r}. Choose from "
            f"{', '.join(listed or sorted(known)[:10])}, or give its genes as an ontology."
        )

    @cached_property
    def _branches(self) -> Mapping[str, Branches]:
        harmonisers = list_harmonisers(self._nlp)
        return {name: own for pipe in harmonisers for name, own in pipe.prepare().items()}

    def _prepare(self, sets: Collection[str]) -> None:
        """A set that is never asked for is never indexed."""
        if not (new := [name for name in sets if name in self._lexicons.keys() - self._targets]):
            return
        harmonisers = list_harmonisers(find_working_pipeline(self._nlp))
        memories = [pipe.get_learned().memory for pipe in harmonisers]
        for name in tqdm(new, "Indexing names, once", leave=False, disable=None, delay=2):
            lexicon, branches = self._lexicons[name], self._branches.get(name)
            memory = next((own for own in memories if name in own.concepts), None)
            index = self._open_index(lexicon)
            self._targets[name] = Target(name, lexicon, index, self._usage, memory, branches)

    @cached_property
    def _usage(self) -> Usage:
        return read_bundled_base().usage


def _read_variant(text: str) -> list[Match]:
    """A variant has no names, but a notation. It may follow its gene: "BRAF V600E"."""
    variants = find_variants(cued := _VARIANT_CUE + text)
    if len(variants) != 1 or not variants[0].id or is_denied(text):
        return []
    others = cued[len(_VARIANT_CUE) : variants[0].start].split() + cued[variants[0].end :].split()
    is_whole = len(others) <= _MAX_OTHER_WORDS
    return [Match(*variants[0][1:5], Kind.VARIANT.label)] if is_whole else []
