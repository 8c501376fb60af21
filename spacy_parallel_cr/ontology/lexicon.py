"""A compiled ontology: its names as sorted hashes, and its concepts as compressed records."""

import hashlib
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import compress, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import check_format_version, naming_damage
from ..io import arrayfile
from ..io.atomic import write_file
from ..io.planes import join_planes
from ..text.keys import stem_key
from .blocks import BLOCK_SIZE, TIGHT, Blocks
from .phrasebook import PREFIX, Phrasebook
from .terms import Scope, Term

# Version 1 has none of the optional arrays, 2 no phrasebook, and 3 no synonyms as text.
FORMAT_VERSION = 4
SUFFIX = ".lexicon"
# A concept's byte has a bit for each set, and above them the logarithm of its number of children.
MAX_SETS = 4
# The low bits of an entry's key hold a check on its spelling.
SPELLING_BITS = np.uint64(0xFFFF)
# A prior is the binary logarithm of a number of citations, in eighths.
PRIOR_SCALE = 8
# A concept's byte for a corpus's conventions has a bit for each set too, and above them these:
# the corpus could use the concept, and it could not although its annotators knew it.
IN_EXTENT, UNUSED = 1 << MAX_SETS, 2 << MAX_SETS
_LIVE_FIELDS = 3
_LONG_WORD = re.compile(r"[^\W\d_]{3,}")
_SCOPES = {f"{scope:d}": scope for scope in Scope}


class Concept(NamedTuple):
    id: str
    name: str
    parents: tuple[str, ...]
    # Its own ID if it is live, its successor's if it was replaced, and "" if it is obsolete.
    current_id: str


def pack_values(concepts: Array, scopes: Array, name_shapes: Array) -> Array:
    return (concepts * 32 + scopes * 4 + name_shapes).astype(np.uint32)


def unpack_values(values: Array) -> tuple[Array, Array, Array]:
    """Each entry's concept, and its name's scope and shape."""
    values = values.astype(np.int64)
    return values >> 5, values >> 2 & 7, values & 3


def pack_synonyms(synonyms: Iterable[tuple[str, Scope]]) -> str:
    return "\t".join(f"{scope:d}{text}" for text, scope in synonyms)


def _unpack_synonyms(line: str) -> tuple[tuple[str, Scope], ...]:
    return tuple((field[1:], _SCOPES[field[0]]) for field in line.split("\t") if field)


class Lexicon:
    """The names and concepts of one ontology, for one or more annotation sets.

    An entry is one name of one concept. Entries and concepts are referred to by number.
    With `conventions`, its sets have the concepts that the corpus of that name could use.
    """

    def __init__(
        self, data: arrayfile.Buffer, source: object = "The lexicon", conventions: str | None = None
    ) -> None:
        self._data, self._source = data, source
        self.meta, arrays = arrayfile.unpack(data, source)
        check_format_version(self.meta.get("format_version"), FORMAT_VERSION, str(source))
        for name, dtype in self.meta.get("deflated", {}).items():
            arrays[name] = np.frombuffer(zlib.decompress(arrays[name].data), dtype)
        self.sets: list[str] = list(self.meta["sets"])
        self.max_words: int = self.meta["max_words"]
        # If there are any, it has names only for these concepts and those below them.
        self.declared_branches: list[str] = self.meta.get("declared_branches", [])
        self._arrays = arrays
        # The stems that most names have, for looking up a name that lacks one of them.
        self.common_stems = arrays["common_stems"]
        # A sorted row of stems, and a row of stems that names have in their place.
        self.substitutions = arrays["substitutions"]
        self.plain_checks = arrays["plain_checks"]
        self.cased_checks = arrays["cased_checks"]
        self.concept_sets = arrays["concept_sets"]
        self.conventions = conventions
        # These have a value for each concept, and are None if the ontology gives none.
        self.priors, self.branches = arrays.get("priors"), arrays.get("branches")
        self.taxa, self.families = arrays.get("taxa"), arrays.get("families")
        self._conventional_sets = arrays.get("conventional_sets")
        self._members = arrays["conventional_sets"] if conventions else self.concept_sets
        self._named_sets = arrays.get("named_sets")
        self.phrasebook = Phrasebook(arrays) if f"{PREFIX}stems" in arrays else None
        self._records = Blocks(arrays["blocks"], arrays["block_offsets"], source)
        self._xrefs = None
        if "xref_blocks" in arrays:
            self._xrefs = Blocks(arrays["xref_blocks"], arrays["xref_block_offsets"], source)
        self._synonyms = None
        if "synonym_blocks" in arrays:
            self._synonyms = Blocks(
                arrays["synonym_blocks"], arrays["synonym_offsets"], source, TIGHT
            )
        self._block_ids = arrays["block_ids"]
        self._block = lru_cache(maxsize=4)(self._records.read_block)
        self.concept = lru_cache(maxsize=2_000)(self._read_concept)
        self.label = lru_cache(maxsize=4_000)(self._label)
        self.name_stems = lru_cache(maxsize=4_000)(self._stem_name)
        self.find_current = lru_cache(maxsize=50_000)(self._find_current)

    @classmethod
    def from_disk(cls, path: Path) -> "Lexicon":
        with naming_damage(path):
            return cls(arrayfile.open_file(path), path)

    def to_disk(self, path: Path) -> None:
        write_file([self.to_bytes()], path)

    def to_bytes(self) -> bytes:
        return bytes(self._data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Lexicon, (self.to_bytes(), "The lexicon", self.conventions)

    def follow(self, conventions: str | None) -> "Lexicon":
        """The same data under these conventions, or under none if it does not have them."""
        wanted = conventions if conventions == self.meta.get("conventions") else None
        return self if wanted == self.conventions else Lexicon(self._data, self._source, wanted)

    def __len__(self) -> int:
        return len(self.concept_sets)

    @cached_property
    def keys(self) -> Array:
        return self._read_entries("keys", "<u8")

    @cached_property
    def values(self) -> Array:
        return self._read_entries("values", "<u4")

    def _read_entries(self, name: str, dtype: str) -> Array:
        """Before version 4 they were saved whole."""
        if name in self._arrays:
            return self._arrays[name]
        with naming_damage(self._source):
            return join_planes(name, self._arrays, dtype, len(self.plain_checks))

    def in_set(self, set_name: str, concepts: Array) -> Array:
        return (self._members[concepts] & (1 << self.sets.index(set_name))) != 0

    def has_concepts(self, set_name: str) -> Array:
        """For each concept, whether it is the set's, even if text is not searched for it."""
        is_own = self.in_set(set_name, np.arange(len(self)))
        if self._named_sets is None or self.conventions:
            return is_own
        return is_own | ((self._named_sets & (1 << self.sets.index(set_name))) != 0)

    def is_allowed(self, concepts: Array) -> Array:
        """Whether the conventions that it follows have these concepts."""
        return ((self._members[concepts] & IN_EXTENT) != 0) | (self.conventions is None)

    def is_restored(self, concepts: Array) -> Array:
        """Whether the training corpus left these concepts unmarked on purpose."""
        if self._conventional_sets is None:
            return np.zeros(len(concepts), bool)
        return (self._conventional_sets[concepts] & UNUSED) != 0

    def taxon(self, concept: int) -> str:
        return "" if self.taxa is None else self.meta["taxa"][self.taxa[concept]]

    def xrefs(self, concept: int) -> list[str]:
        return self._xrefs.read_line(concept).split() if self._xrefs else []

    @cached_property
    def xref_prefixes(self) -> set[str]:
        return {xref.partition(":")[0] for line in self._xrefs or () for xref in line.split()}

    def synonyms(self, concept: int) -> tuple[tuple[str, Scope], ...]:
        return _unpack_synonyms(self._synonyms.read_line(concept)) if self._synonyms else ()

    def read_terms(self) -> Iterator[Term]:
        """Every record's ID, name, synonyms and parents, in the order of their numbers."""
        for record, line in zip(self._records, self._synonyms or repeat("")):
            concept_id, name, parents, *_ = record.split("\t")
            synonyms = _unpack_synonyms(line) if line else ()
            yield Term(concept_id, name, synonyms=synonyms, parents=tuple(parents.split()))

    def list_ids(self, set_name: str) -> set[str]:
        """The IDs of the concepts that the set looks for."""
        ids = (line.partition("\t")[0] for line in self._records)
        return set(compress(ids, self.in_set(set_name, np.arange(len(self))).tolist()))

    def list_retired(self) -> set[str]:
        """The IDs that are obsolete or replaced."""
        lines = (line for line in self._records if line.count("\t") >= _LIVE_FIELDS)
        ids = (line.partition("\t")[0] for line in lines)
        return {i for i in ids if self.find_current(i) != self._find(i)}

    def read_hierarchy(self) -> dict[str, list[str]]:
        """Every record's ID with its parents, in the order of their numbers."""
        records = (line.split("\t") for line in self._records)
        return {fields[0]: fields[2].split() for fields in records}

    def sample_prefixes(self) -> set[str]:
        """The ID prefixes that begin a block or are in the first."""
        return {
            line.split("\t")[0].rpartition(":")[0] for line in [*self._first_ids, *self._block(0)]
        }

    def describe(self, set_name: str) -> dict[str, Any]:
        """The ontology's file, version and date, and the set's number of concepts."""
        # A corpus's own list of concepts has no name to look for.
        used = self.in_set(set_name, np.arange(len(self))) | (not len(self.plain_checks))
        source = self.meta["source"]
        # OBO writes 23:04:2015, and many ontologies have a date in their version alone.
        dated = re.sub(r"^(\d\d):(\d\d):(\d{4})", r"\3-\2-\1", source.get("date", ""))
        found = re.search(r"\d{4}-\d\d-\d\d", f"{source.get('version')} {dated}")
        return source | ({"date": found[0]} if found else {}) | {"concepts": int(used.sum())}

    def digest(self) -> str:
        return hashlib.sha256(self._data).hexdigest()

    def prominence(self, concepts: Array) -> Array:
        """The binary logarithms of the concepts' numbers of entries and of children."""
        return np.stack([self._log_entries[concepts], self.concept_sets[concepts] >> MAX_SETS])

    @cached_property
    def _log_entries(self) -> Array:
        return np.log2(np.bincount(self.values >> 5, minlength=len(self)) + 1, dtype=np.float16)

    def _label(self, set_name: str, concept: int) -> tuple[str, str]:
        """A concept's ID as the set writes it, and its name."""
        concept_id, name, _, _ = self.concept(concept)
        return self.rename(set_name, concept_id), name

    def rename(self, set_name: str, concept_id: str) -> str:
        prefix, _, local = concept_id.partition(":")
        renamed = self.meta["sets"][set_name].get(prefix)
        return f"{renamed}:{local}" if renamed else concept_id

    def find(self, concept_id: str) -> int | None:
        """The number of the concept with this ID, as the ontology or any of the sets writes it."""
        prefix, _, local = concept_id.partition(":")
        number = self._find(concept_id)
        if number is None and prefix in self._original_prefixes:
            return self._find(f"{self._original_prefixes[prefix]}:{local}")
        return number

    def _find_current(self, concept_id: str) -> int:
        """The number of the live concept that an ID stands for, or -1."""
        seen = set()
        while concept_id not in seen and (number := self.find(concept_id)) is not None:
            # Only a retired concept's record has a fourth field, and most are not read further.
            if self._block(number // BLOCK_SIZE)[number % BLOCK_SIZE].count("\t") < _LIVE_FIELDS:
                return number
            seen.add(concept_id)
            concept = self.concept(number)
            if concept.current_id == concept.id:
                return number
            concept_id = concept.current_id
        return -1

    def name(self, concept_id: str) -> str:
        number = self.find(concept_id)
        return "" if number is None else self.concept(number).name

    def parents(self, concept_id: str) -> tuple[str, ...]:
        number = self._find(concept_id)
        return () if number is None else self.concept(number).parents

    @cached_property
    def _original_prefixes(self) -> dict[str, str]:
        return {new: old for renames in self.meta["sets"].values() for old, new in renames.items()}

    @cached_property
    def _first_ids(self) -> list[str]:
        return self._block_ids.tobytes().decode().split("\n")

    def _find(self, concept_id: str) -> int | None:
        block = bisect_right(self._first_ids, concept_id) - 1
        if block < 0:
            return None
        lines = self._block(block)
        row = bisect_left(lines, f"{concept_id}\t")
        found = row < len(lines) and lines[row].startswith(f"{concept_id}\t")
        return block * BLOCK_SIZE + row if found else None

    def _stem_name(self, number: int) -> frozenset[int]:
        words = _LONG_WORD.findall(self.concept(number).name)
        return frozenset(filter(None, map(stem_key, words)))

    def _read_concept(self, number: int) -> Concept:
        concept_id, name, parents, *successor = self._records.read_line(number).split("\t")
        # A corpus goes on using the concepts that have been retired since.
        is_live = not successor or (self.conventions and self._members[number] & IN_EXTENT)
        current_id = concept_id if is_live else successor[0]
        return Concept(concept_id, name, tuple(parents.split()), current_id)
