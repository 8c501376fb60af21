"""The optional arrays of a lexicon: what it knows of its concepts beside names and parents."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from .lexicon import PRIOR_SCALE
from .organisms import ORGANISMS
from .terms import Ontology, Term

_VERTEBRATES = {organism.taxon for organism in ORGANISMS if organism.is_vertebrate}


def describe_concepts(
    ontology: Ontology, ids: Sequence[str], families: Mapping[str, int], has_branches: bool
) -> tuple[dict[str, Any], dict[str, Array]]:
    """The meta and the arrays. What none of the concepts has is left out."""
    terms = [ontology.terms.get(concept_id) or Term(concept_id) for concept_id in ids]
    meta: dict[str, Any] = {}
    arrays = {}
    if any(term.citations for term in terms):
        logs = np.log2([term.citations + 1 for term in terms])
        arrays["priors"] = (logs * PRIOR_SCALE).round().clip(0, 255).astype(np.uint8)
    if any(term.taxon for term in terms):
        taxa, positions = np.unique([term.taxon for term in terms], return_inverse=True)
        meta["taxa"] = taxa.tolist()
        arrays["taxa"] = positions.astype(np.min_scalar_type(len(taxa)))
    if any(term.taxon and term.prefix == "NCBIGene" for term in terms):
        meta["organisms"] = [organism._asdict() for organism in ORGANISMS]
        numbers = [families.get(term.id) or number_family(term) for term in terms]
        arrays["families"] = np.array(numbers, np.uint32)
    if has_branches and any(term.parents for term in terms):
        arrays["branches"] = _number_branches(ontology, ids)
    return meta, arrays


def number_family(gene: Term) -> int:
    """Vertebrates' genes have the symbol of their human orthologue, with few exceptions."""
    return zlib.crc32((gene.name.upper() if gene.taxon in _VERTEBRATES else gene.id).encode())


def _number_branches(ontology: Ontology, ids: Sequence[str]) -> Array:
    """A hash of the kind of each ID, and of its ancestor just below a root, by first parents."""
    branches: dict[str, str] = {}
    for concept_id in ids:
        path, current = {concept_id: None}, concept_id
        while current not in branches:
            parent = next(iter(ontology.parents(current)), "")
            if parent in path or not ontology.parents(parent):
                branches[current] = current
            else:
                path[current := parent] = None
        branches.update(dict.fromkeys(path, branches[current]))
    hashes = [zlib.crc32(f"{i.rstrip('0123456789')} {branches[i]}".encode()) for i in ids]
    return np.array(hashes, np.uint32).astype(np.uint16)
