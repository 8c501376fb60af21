"""Compile an ontology into a lexicon."""

import re
import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.util import minibatch

from ..arrays import Array, first_of_runs, running_total
from ..errors import InputError, check_sets
from ..io import arrayfile
from ..io.planes import split_planes
from ..processes import pause_collection
from ..text.hashing import hash_string
from ..text.keys import Kind
from ..text.tokenizer import Tokens
from .blocks import BLOCK_SIZE, TIGHT, pack_lines
from .cache import open_cached
from .conventions import select_names
from .extent import keep_branches, restrict
from .facts import describe_concepts
from .lexicon import (
    FORMAT_VERSION,
    IN_EXTENT,
    MAX_SETS,
    PRIOR_SCALE,
    SPELLING_BITS,
    SUFFIX,
    UNUSED,
    Lexicon,
    pack_synonyms,
    pack_values,
)
from .matching import shapes
from .paraphrasing import PhrasebookWriter
from .readers import read_ontology
from .selection import Selection
from .survey import survey_file
from .terms import Ontology, Scope, Term, find_reachable
from .vocabulary import Vocabulary

MAX_RESPACED_LENGTH = 16
# A phrasebook doubles the time and memory of compiling, which a whole taxonomy cannot afford.
MAX_PHRASEBOOK_TERMS = 500_000
Name = tuple[str, Scope, str]  # the text, its scope and the concept's ID


@dataclass(frozen=True)
class SetRules:
    """How one annotation set uses an ontology."""

    # Concepts that it does not use, each with those that take over its names.
    substitutes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Concepts that belong to the lexicon's other sets.
    excluded: frozenset[str] = frozenset()
    # ID prefixes that it writes differently.
    prefixes: Mapping[str, str] = field(default_factory=dict)
    # Its own concepts that say too little to be looked for in text, such as "cell".
    general: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Conventions:
    """How a corpus used an earlier release of the ontology."""

    name: str
    sets: Mapping[str, SetRules]
    # The concepts that it could use, and those that it knew and left unmarked.
    extent: Collection[str]
    unused: Collection[str]
    # Those that are obsolete by now, each with its successor or "".
    retired: Mapping[str, str]


def load_lexicon(
    set_name: str, path: Path, former: Lexicon | None = None, encoding: str | None = None
) -> Lexicon:
    """Open a compiled lexicon, or compile an ontology file for one set, in place of `former`."""
    if not set_name.strip():
        raise InputError(f"{path}: the ontology's set needs a name.")
    if path.suffix == SUFFIX:
        lexicon = Lexicon.from_disk(path)
        check_sets([set_name], lexicon.sets)
        return lexicon
    settings = [set_name, "" if former is None else former.digest(), encoding or ""]
    lexicon = open_cached(path, settings, lambda: _compile_file(set_name, path, former, encoding))
    if former is not None and former.sample_prefixes().isdisjoint(lexicon.sample_prefixes()):
        warnings.warn(
            f"{path} replaces the ontology of {set_name}, but its IDs have other prefixes"
            + ", so nothing that was learned applies" * _was_taught(former)
            + ". To add it as a new set, give it another name.",
            stacklevel=2,
        )
    return lexicon


def _compile_file(
    set_name: str, path: Path, former: Lexicon | None, encoding: str | None
) -> Lexicon:
    former_ids = () if former is None else former.list_ids(set_name)
    rules = SetRules(prefixes={} if former is None else former.meta["sets"][set_name])
    # Millions of terms, none of them garbage, would be searched for cycles again and again.
    with pause_collection():
        whole = read_ontology(path, encoding)
        ontology = restrict(whole, set_name, former_ids)
        survey = survey_file(whole, ontology)
        families = {} if former is None else _inherit(ontology, former)
        branches = () if former is None else keep_branches(ontology, former.declared_branches)
        has_book = len(ontology.terms) <= MAX_PHRASEBOOK_TERMS and not _was_taught(former)
        selection = replace(select_names(ontology), branches=branches, has_phrasebook=has_book)
        return compile_lexicon(ontology, {set_name: rules}, selection, (), families, survey=survey)


def _was_taught(former: Lexicon | None) -> bool:
    """Whether it is a bundled set that corpora taught. A user's file has no credit."""
    return former is not None and former.phrasebook is None and "credit" in former.meta["source"]


def _inherit(ontology: Ontology, former: Lexicon) -> dict[str, int]:
    """A file of genes has neither citations nor families. Returns the families."""
    if former.priors is None or former.families is None:
        return {}
    families = {}
    for concept_id, term in sorted(ontology.terms.items()):
        if (number := former.find(concept_id)) is not None:
            term.citations = round(2 ** (former.priors[number] / PRIOR_SCALE)) - 1
            families[concept_id] = int(former.families[number])
    return families


def compile_lexicon(
    ontology: Ontology,
    sets: Mapping[str, SetRules],
    selection: Selection | None = None,
    keep: Iterable[str] = (),
    families: Mapping[str, int] | None = None,
    conventions: Conventions | None = None,
    *,
    survey: Mapping[str, Any] | None = None,
) -> Lexicon:
    """Compile the selected names. Concepts in `keep` get a record even if none of theirs is."""
    selection = selection or Selection()
    all_rules = [*sets.values(), *(conventions.sets.values() if conventions else ())]
    selected = set[str]()
    names = list(_collect_names(ontology, all_rules, selection, selected))
    vocabulary, writer = Vocabulary(), PhrasebookWriter() if selection.has_phrasebook else None
    batches = minibatch(names, 50_000)
    parts = [_make_entries(batch, selection, vocabulary, writer) for batch in batches]
    if ontology.terms and not any(term.searched for term in ontology.terms.values()):
        # A mere list of concepts: a name with no word gives the columns and no entry.
        parts = [_make_entries([("-", Scope.NAME, "")], selection, vocabulary, None)]
    elif not any(len(part["keys"]) for part in parts):
        raise InputError(f"{ontology.meta.get('file')}: no live term has a name to look for.")
    entries = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
    named = set(entries["ids"].tolist())
    recorded = named | selected | set(keep) if selection.compact else set(ontology.terms)
    retired = conventions.retired if conventions else {}
    recorded |= {retired[concept_id] for concept_id in recorded & retired.keys()}
    recorded |= _list_predecessors(ontology, selected)
    records = _make_records(ontology, find_reachable(recorded, ontology.parents), retired)
    if selection.compact:
        # A genus has a record for the sake of its species, and so may be asked for.
        selected |= {
            i
            for i in ontology.descendants(selected) & records.keys()
            if not ontology.terms[i].obsolete
        }
    ids = sorted(records)
    numbers = {concept_id: number for number, concept_id in enumerate(ids)}
    concepts = np.array([numbers[concept_id] for concept_id in entries.pop("ids")], int)
    entries["values"] = pack_values(concepts, entries.pop("scopes"), entries.pop("shapes"))
    concept_sets = _mark_sets(numbers, named, sets)
    children = Counter(parent for term in ontology.terms.values() for parent in term.parents)
    n_children = np.array([children[concept_id] for concept_id in ids])
    concept_sets |= np.log2(n_children + 1).clip(0, 15).astype(np.uint8) << MAX_SETS
    entries = _sort_entries(entries, concepts)
    meta, facts = describe_concepts(ontology, ids, families or {}, not selection.proper_names)
    if conventions:
        meta["conventions"] = conventions.name
        facts["conventional_sets"] = marks = _mark_sets(numbers, named, conventions.sets)
        for bit, marked in (IN_EXTENT, conventions.extent), (UNUSED, conventions.unused):
            marks[[numbers[concept_id] for concept_id in marked if concept_id in numbers]] |= bit
    meta |= {
        "format_version": FORMAT_VERSION,
        "sets": {name: dict(rules.prefixes) for name, rules in sets.items()},
        "max_words": selection.max_words,
        "source": ontology.meta,
    }
    if selection.branches:
        meta["declared_branches"] = list(selection.branches)
    if survey:
        meta["survey"] = survey
    # These have few distinct values.
    facts["concept_sets"] = concept_sets
    with_general = {name: replace(rules, general=frozenset()) for name, rules in sets.items()}
    facts["named_sets"] = _mark_sets(numbers, selected, with_general)
    if writer:
        facts |= writer.to_arrays(ontology, numbers)
    meta["deflated"] = {name: values.dtype.str for name, values in facts.items()}
    arrays = {
        **split_planes("keys", entries.pop("keys")),
        **split_planes("values", entries.pop("values")),
        **entries,
        **vocabulary.to_arrays(),
        **_make_blocks(ontology, ids, records, selection),
        **{name: np.frombuffer(zlib.compress(own.data), np.uint8) for name, own in facts.items()},
    }
    return Lexicon(arrayfile.pack(meta, arrays))


def _list_predecessors(ontology: Ontology, concept_ids: set[str]) -> set[str]:
    """The obsolete terms that lead to these."""
    replaced = defaultdict(list)
    for term in ontology.terms.values():
        if term.replaced_by:
            replaced[term.replaced_by].append(term.id)
    return find_reachable(replaced.keys() & concept_ids, lambda new: replaced.get(new, ()))


def _mark_sets(numbers: Mapping[str, int], named: set[str], sets: Mapping[str, SetRules]) -> Array:
    marks = np.zeros(len(numbers), np.uint8)
    for bit, rules in enumerate(sets.values()):
        used = named - rules.excluded - rules.general - rules.substitutes.keys()
        marks[[numbers[concept_id] for concept_id in used]] |= 1 << bit
    return marks


def _collect_names(
    ontology: Ontology, all_rules: Sequence[SetRules], selection: Selection, selected: set[str]
) -> Iterator[Name]:
    """`selected` is given the IDs of the terms that have a name worth keeping."""
    for term, names in selection.apply(ontology):
        if (names or not selection.compact) and any(term.id not in r.excluded for r in all_rules):
            selected.add(term.id)
        targets = {
            target
            for rules in all_rules
            if term.id not in rules.excluded and term.id not in rules.general
            for target in rules.substitutes.get(term.id, (term.id,))
            if target in ontology.terms
        }
        for target in sorted(targets):
            yield from ((text, scope, target) for text, scope in names)


def _make_entries(
    names: Sequence[Name],
    selection: Selection,
    vocabulary: Vocabulary,
    writer: PhrasebookWriter | None,
) -> dict[str, Array]:
    """The entries of some names, whose words are added to the vocabulary and the phrasebook."""
    texts, scopes, ids = zip(*names)
    # Names are hashed as one text, by the code that hashes documents.
    tokens = Tokens("\t".join(texts))
    keys = tokens.keys
    offsets = running_total(np.array([len(text) + 1 for text in texts]))
    starts = tokens.starts.searchsorted(offsets[:-1])
    ends = tokens.starts.searchsorted(offsets[1:] - 1)
    words = keys.count_words(starts, ends)
    usable = (words > keys.count((Kind.NUMBER, Kind.PLUS), starts, ends)) & (
        words <= selection.max_words
    )
    shape = shapes(keys, starts, ends)
    one_chunk = np.array([" " not in text for text in texts])
    has_number = keys.count((Kind.NUMBER,), starts, ends) > 0
    # Symbols and Latin names do not inflect or change their order.
    fixed = (one_chunk & ((shape > Kind.TITLE) | has_number)) | (
        selection.proper_names & (shape != Kind.LOWER)
    )
    spellings = keys.spelling(starts, ends)
    by_stems = np.flatnonzero(usable & ~fixed)
    concepts = np.array([hash_string(ids[row]) for row in by_stems.tolist()], np.uint64)
    vocabulary.add_names(keys, starts[by_stems], ends[by_stems], concepts)
    if writer:
        labels = np.array(ids, object)[by_stems], np.array(scopes)[by_stems]
        writer.add_names(keys, starts[by_stems], ends[by_stems], *labels)
    # Short names are also written with more or fewer spaces: "fore limb", "TGFbeta1".
    short = (words <= 2 + has_number) & (np.diff(offsets) <= MAX_RESPACED_LENGTH)
    by_spelling = np.flatnonzero(usable & (fixed | short))
    rows = np.concatenate([by_stems, by_spelling])
    entry_keys = np.concatenate([keys.stems(starts, ends)[by_stems], spellings[by_spelling]])
    return {
        "keys": (entry_keys & ~SPELLING_BITS) | (spellings[rows] & SPELLING_BITS),
        "ids": np.array(ids, object)[rows],
        "scopes": np.array(scopes)[rows],
        "shapes": shape[rows],
        "plain_checks": keys.plain(starts, ends).astype(np.uint8)[rows],
        "cased_checks": keys.cased(starts, ends).astype(np.uint8)[rows],
    }


def _sort_entries(entries: dict[str, Array], concepts: Array) -> dict[str, Array]:
    """Sort by key, and of a concept's identical names keep the one with the closest scope."""
    identity = [entries["keys"], concepts, entries["plain_checks"], entries["cased_checks"]]
    order = np.lexsort([entries["values"], *reversed(identity)])
    order = order[first_of_runs(*(column[order] for column in identity))]
    return {column: values[order] for column, values in entries.items()}


def _make_records(
    ontology: Ontology, concept_ids: set[str], retired: Mapping[str, str]
) -> dict[str, str]:
    records = {}
    for term in ontology.terms.values():
        if term.id not in concept_ids:
            continue
        for alt_id in term.alt_ids:
            if alt_id and alt_id not in ontology.terms:
                records[alt_id] = f"{alt_id}\t\t\t{term.id}"
        is_gone = term.obsolete or term.id in retired
        successor = [retired.get(term.id, term.replaced_by)] if is_gone else []
        records[term.id] = "\t".join([term.id, term.name, " ".join(term.parents), *successor])
    return records


def _make_blocks(
    ontology: Ontology, ids: list[str], records: Mapping[str, str], selection: Selection
) -> dict[str, Array]:
    arrays = {"block_ids": np.frombuffer("\n".join(ids[::BLOCK_SIZE]).encode(), np.uint8)}
    arrays["blocks"], arrays["block_offsets"] = pack_lines(records[i] for i in ids)
    is_wanted, terms = re.compile(selection.xrefs).search, ontology.terms
    xrefs = [" ".join(filter(is_wanted, terms[i].xrefs)) if i in terms else "" for i in ids]
    if any(xrefs):
        arrays["xref_blocks"], arrays["xref_block_offsets"] = pack_lines(xrefs)
    live = (terms[i] if i in terms and not terms[i].obsolete else Term(i) for i in ids)
    synonyms = (pack_synonyms(selection.keep_synonyms(term)) for term in live)
    arrays["synonym_blocks"], arrays["synonym_offsets"] = pack_lines(synonyms, TIGHT)
    return arrays
