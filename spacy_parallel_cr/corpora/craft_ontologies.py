"""CRAFT's ontologies as lexicons, with its unused classes and its extension classes applied."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..io.document import Document
from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.lexicon import Lexicon
from ..ontology.readers import read_ontology
from ..ontology.selection import Selection
from ..ontology.terms import Ontology, Term
from .craft import STAND_INS, Craft


def compile_craft_lexicons(
    craft: Craft, training: Iterable[Document]
) -> Iterator[tuple[str, Lexicon]]:
    """One lexicon for each ontology. Every concept of the training articles gets a record."""
    annotated: dict[str, dict[str, str]] = {}
    for document in training:
        for mention in document.mentions:
            annotated.setdefault(mention.set.removesuffix("_EXT"), {})[mention.id] = mention.name
    # An extension class of several ontologies is described in each of their files.
    described = {
        term.id: term
        for name, entry in craft.manifest["ontologies"].items()
        if "stand_in" not in entry
        for term in read_craft_ontology(craft, name).terms.values()
        if _is_extension(term.id)
    }
    for name in craft.manifest["ontologies"]:
        yield name, _compile(craft, name, annotated.get(name, {}), described)


def find_craft_ontology(craft: Craft, name: str, extended: bool = True) -> Path:
    """CRAFT's own file, with or without its extension classes, or else a stand-in."""
    entry = craft.manifest["ontologies"][name]
    folder = list(craft.set_folders(name).values())[-1 if extended else 0]
    own = sorted([*folder.glob("*.obo*"), *folder.rglob("*.owl*")])
    stand_in = craft.root / STAND_INS / entry.get("stand_in", "")
    if not own and not stand_in.is_file():
        raise InputError(
            f"{folder} holds no ontology. Use CRAFT's full release, or put a stand-in named "
            f"{stand_in.name} in the folder ontologies/ under PARALLEL_CR_DATA."
        )
    return own[0] if own else stand_in


def read_craft_ontology(craft: Craft, name: str) -> Ontology:
    entry, path = craft.manifest["ontologies"][name], find_craft_ontology(craft, name)
    own = path.parent != craft.root / STAND_INS
    ontology = read_ontology(path)
    ontology.meta |= {key: entry[key] for key in ("credit", "license")}
    ontology.meta["origin"] = "CRAFT" if own else "stand-in"
    if not own:
        ontology.meta["version"] = entry["stand_in_version"]
    return ontology


def _compile(
    craft: Craft, name: str, annotated: Mapping[str, str], described: Mapping[str, Term]
) -> Lexicon:
    entry = craft.manifest["ontologies"][name]
    ontology = read_craft_ontology(craft, name)
    folders = craft.set_folders(name)
    unused = _read_table(folders[name], "unused_classes_for_*.txt")
    sets = {name: SetRules(unused)}
    renames = entry.get("extension_prefixes", {})
    originals = {new: old for old, new in renames.items()}

    def unrenamed(concept_id: str) -> str:
        prefix, _, local = concept_id.partition(":")
        # Parallel classes have an accession; classes made by hand have a name.
        is_parallel = prefix in originals and local[1:2].isdigit() and not local[0].islower()
        return f"{originals[prefix]}:{local}" if is_parallel else concept_id

    annotated = {unrenamed(concept_id): label for concept_id, label in annotated.items()}
    if extended := folders.get(f"{name}_EXT"):
        table = _read_table(extended, "unused_classes_and_substitute_*.txt") or unused
        substitutes = {
            old: new for old, new in table.items() if [old] != [unrenamed(i) for i in new]
        }
        related = _read_table(extended, "*_extension_classes_and_related_*.txt")
        mentioned = {*related, *annotated, *(i for new in substitutes.values() for i in new)}
        for concept_id in sorted(filter(_is_extension, map(unrenamed, mentioned))):
            if concept_id not in ontology.terms:
                ontology.terms[concept_id] = described.get(concept_id) or _make_extension_class(
                    ontology, concept_id, annotated.get(concept_id, "")
                )
        extensions = frozenset(filter(_is_extension, ontology.terms))
        sets = {
            name: SetRules(unused, excluded=extensions),
            f"{name}_EXT": SetRules(substitutes, prefixes=renames),
        }
    for concept_id, label in annotated.items():
        # A stand-in lacks a few of the annotated concepts.
        ontology.terms.setdefault(concept_id, Term(concept_id, label, searched=False))
    return compile_lexicon(ontology, sets, Selection(**entry["selection"]), keep=annotated)


def _make_extension_class(ontology: Ontology, concept_id: str, label: str) -> Term:
    prefix, _, local = concept_id.partition(":")
    mirrored = ontology.terms.get(f"{prefix.removesuffix('_EXT')}:{local}")
    if mirrored:
        # Its names arrive through the table of substitutes.
        return replace(mirrored, id=concept_id, alt_ids=(), parents=(), searched=False)
    return Term(concept_id, label or local.replace("_", " "), searched=not local.isdigit())


def _is_extension(concept_id: str) -> bool:
    return "_EXT:" in concept_id


def _read_table(folder: Path, pattern: str) -> dict[str, list[str]]:
    """Each line has a class, and then the classes that it maps to."""
    rows = (
        line.split()
        for path in folder.glob(pattern)
        for line in path.read_text("utf-8").splitlines()
    )
    return {row[0]: row[1:] for row in rows if row}
