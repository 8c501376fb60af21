"""Compile an ontology into a lexicon."""

import gc
import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from spacy.util import minibatch

from ..arrays import Array, first_of_runs, running_total
from ..errors import InputError, check_sets
from ..io import arrayfile
from ..text.hashing import hash_string
from ..text.keys import Kind
from ..text.tokenizer import Tokens
from .cache import open_cached
from .conventions import select_names
from .extent import restrict
from .lexicon import (
    BLOCK_SIZE,
    FORMAT_VERSION,
    MAX_SETS,
    SPELLING_BITS,
    SUFFIX,
    Lexicon,
    Probe,
    pack_values,
)
from .matching import shapes
from .readers import read_ontology
from .selection import Selection
from .terms import Ontology, Scope, find_reachable
from .vocabulary import Vocabulary

MAX_RESPACED_LENGTH = 16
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


def load_lexicon(set_name: str, path: Path, former: Lexicon | None = None) -> Lexicon:
    """Open a compiled lexicon, or compile an ontology file for one set, in place of `former`."""
    if not set_name.strip():
        raise InputError(f"{path}: the ontology's set needs a name.")
    if path.suffix == SUFFIX:
        lexicon = Lexicon.from_disk(path)
        check_sets([set_name], lexicon.sets)
        return lexicon
    settings = [set_name, "" if former is None else former.digest()]
    lexicon = open_cached(path, settings, lambda: _compile_file(set_name, path, former))
    if former is not None and former.sample_prefixes().isdisjoint(lexicon.sample_prefixes()):
        warnings.warn(
            f"{path} replaces the ontology of {set_name}, but its IDs have other prefixes, so "
            "nothing that was learned applies. To add it as a new set, give it another name.",
            stacklevel=2,
        )
    return lexicon


def _compile_file(set_name: str, path: Path, former: Lexicon | None) -> Lexicon:
    former_ids = () if former is None else former.list_ids(set_name)
    rules = SetRules(prefixes={} if former is None else former.meta["sets"][set_name])
    # Millions of terms, none of them garbage, would be searched for cycles again and again.
    with _pause_collection():
        ontology = restrict(read_ontology(path), set_name, former_ids)
        return compile_lexicon(ontology, {set_name: rules}, select_names(ontology))


@contextmanager
def _pause_collection() -> Iterator[None]:
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def compile_lexicon(
    ontology: Ontology,
    sets: Mapping[str, SetRules],
    selection: Selection | None = None,
    keep: Iterable[str] = (),
) -> Lexicon:
    """Compile the selected names. Concepts in `keep` get a record even if none of theirs is."""
    selection = selection or Selection()
    names = list(_collect_names(ontology, sets, selection))
    vocabulary = Vocabulary()
    parts = [_make_entries(batch, selection, vocabulary) for batch in minibatch(names, 50_000)]
    if ontology.terms and not any(term.searched for term in ontology.terms.values()):
        # A mere list of concepts: a name with no word gives the columns and no entry.
        parts = [_make_entries([("-", Scope.NAME, "")], selection, vocabulary)]
    elif not any(len(part["keys"]) for part in parts):
        raise InputError(f"{ontology.meta.get('file')}: no live term has a name to look for.")
    entries = {column: np.concatenate([part[column] for part in parts]) for column in parts[0]}
    named = set(entries["ids"].tolist())
    recorded = named | set(keep) if selection.compact else set(ontology.terms)
    records = _make_records(ontology, find_reachable(recorded, ontology.parents))
    ids = sorted(records)
    numbers = {concept_id: number for number, concept_id in enumerate(ids)}
    concepts = np.array([numbers[concept_id] for concept_id in entries.pop("ids")], int)
    entries["values"] = pack_values(concepts, entries.pop("scopes"), entries.pop("shapes"))
    concept_sets = np.zeros(len(ids), np.uint8)
    for bit, rules in enumerate(sets.values()):
        used = named - rules.excluded - rules.substitutes.keys()
        concept_sets[[numbers[concept_id] for concept_id in used]] |= 1 << bit
    children = Counter(parent for term in ontology.terms.values() for parent in term.parents)
    n_children = np.array([children[concept_id] for concept_id in ids])
    concept_sets |= np.log2(n_children + 1).clip(0, 15).astype(np.uint8) << MAX_SETS
    entries = _sort_entries(entries, concepts)
    meta = {
        "format_version": FORMAT_VERSION,
        "sets": {name: dict(rules.prefixes) for name, rules in sets.items()},
        "max_words": selection.max_words,
        "source": ontology.meta,
    }
    arrays = {
        **entries,
        "filter": _make_filter(entries["keys"]),
        **vocabulary.to_arrays(),
        "concept_sets": concept_sets,
        **_make_blocks(ids, records),
    }
    return Lexicon(arrayfile.pack(meta, arrays))


def _collect_names(
    ontology: Ontology, sets: Mapping[str, SetRules], selection: Selection
) -> Iterator[Name]:
    for term, names in selection.apply(ontology):
        targets = {
            target
            for rules in sets.values()
            if term.id not in rules.excluded
            for target in rules.substitutes.get(term.id, (term.id,))
            if target in ontology.terms
        }
        for target in sorted(targets):
            yield from ((text, scope, target) for text, scope in names)


def _make_entries(
    names: Sequence[Name], selection: Selection, vocabulary: Vocabulary
) -> dict[str, Array]:
    """The entries of some names, whose words are added to the vocabulary."""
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


def _make_filter(keys: Array) -> Array:
    probe = Probe.of(keys)
    bloom = np.zeros(1 << len(keys).bit_length(), np.uint8)
    np.bitwise_or.at(bloom, probe.slots & (len(bloom) - 1), probe.bits)
    return bloom


def _make_records(ontology: Ontology, concept_ids: set[str]) -> dict[str, str]:
    records = {}
    for term in ontology.terms.values():
        if term.id not in concept_ids:
            continue
        for alt_id in term.alt_ids:
            if alt_id and alt_id not in ontology.terms:
                records[alt_id] = f"{alt_id}\t\t\t{term.id}"
        successor = [term.replaced_by] if term.obsolete else []
        records[term.id] = "\t".join([term.id, term.name, " ".join(term.parents), *successor])
    return records


def _make_blocks(ids: list[str], records: Mapping[str, str]) -> dict[str, Array]:
    blocks = [
        zlib.compress("\n".join(records[i] for i in batch).encode(), 9)
        for batch in minibatch(ids, BLOCK_SIZE)
    ]
    return {
        "blocks": np.frombuffer(b"".join(blocks), np.uint8),
        "block_offsets": running_total(np.array([len(block) for block in blocks], np.int64)),
        "block_ids": np.frombuffer("\n".join(ids[::BLOCK_SIZE]).encode(), np.uint8),
    }
