"""CRAFT's ontologies as lexicons: brought up to date, and with CRAFT's own conventions beside."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..ontology.compiler import Conventions, SetRules, compile_lexicon
from ..ontology.lexicon import Lexicon
from ..ontology.readers import read_ontology
from ..ontology.selection import Selection
from ..ontology.terms import Ontology, Scope, Term
from .craft import CRAFT, STAND_INS, Craft
from .vocabularies import Vocabularies


def _describe_extensions(craft: Craft) -> dict[str, Term]:
    """An extension class of several ontologies is described in each of their files."""
    return {
        term.id: term
        for name, entry in craft.manifest["ontologies"].items()
        if "stand_in" not in entry
        for term in read_craft_ontology(craft, name).terms.values()
        if _is_extension(term.id)
    }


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


def read_unused(craft: Craft, name: str) -> dict[str, list[str]]:
    """The classes that the annotators left unmarked, each with any that they used in its place."""
    return _read_table(craft.set_folders(name)[name], "unused_classes_for_*.txt")


def compile_craft_lexicon(
    craft: Craft, name: str, annotated: Mapping[str, str], vocabularies: Vocabularies | None = None
) -> Lexicon:
    """Each concept in `annotated` gets a record. With `vocabularies` it is brought up to date."""
    entry = craft.manifest["ontologies"][name]
    ontology = read_craft_ontology(craft, name)
    folders = craft.set_folders(name)
    unused = read_unused(craft, name)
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
        described = _describe_extensions(craft)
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
        if label:
            ontology.terms.setdefault(concept_id, Term(concept_id, label, searched=False))
    selection = Selection(**entry["selection"])
    if vocabularies is None:
        return compile_lexicon(ontology, sets, selection, annotated)
    former = {i for i, term in ontology.terms.items() if not term.obsolete}
    retired = {}
    if "current" in entry:
        later = vocabularies.read(entry["current"])
        for concept_id in later.descendants(entry.get("obscure", ())) - former:
            later.terms[concept_id].searched = bool(later.terms[concept_id].synonyms)
        retired = _update(ontology, later)
    added = frozenset(ontology.terms.keys() - former)
    conventional = {n: replace(rules, excluded=rules.excluded | added) for n, rules in sets.items()}
    used = {i for i in former for rules in sets.values() if i not in rules.substitutes}
    restored = unused.keys() | (added if entry.get("has_stub") else set())
    conventions = Conventions(CRAFT, conventional, used | annotated.keys(), restored, retired)

    # The extended set stays CRAFT's. The proper one gets all that is current and says something.
    general = _list_general(ontology, unused, entry.get("too_general", ()))
    current = conventional | {name: SetRules(excluded=sets[name].excluded, general=general)}
    current |= dict.fromkeys(entry.get("also", ()), current[name])
    current = {n: replace(r, excluded=r.excluded | retired.keys()) for n, r in current.items()}
    conventional |= {other: current[other] for other in entry.get("also", ())}
    return compile_lexicon(ontology, current, selection, annotated, conventions=conventions)


def _update(ontology: Ontology, current: Ontology) -> dict[str, str]:
    """Add a later release's terms and names. Returns those that it retired, with successors."""
    successors = {alt: term.id for term in current.terms.values() for alt in term.alt_ids}
    successors |= {term.id: term.replaced_by for term in current.terms.values() if term.obsolete}
    retired = {}
    for concept_id, old in list(ontology.terms.items()):
        new = current.terms.get(concept_id)
        if new and not new.obsolete:
            names = [(old.name, Scope.EXACT), *old.synonyms] if old.searched else []
            new.add_synonyms(() if old.obsolete else names)
            new.alt_ids = tuple(dict.fromkeys(new.alt_ids + old.alt_ids))
        elif concept_id in successors and not old.obsolete:
            retired[concept_id] = successors[concept_id]
    ontology.terms |= {i: term for i, term in current.terms.items() if i not in retired}
    ontology.meta = current.meta | {"craft_version": ontology.meta.get("version", "")}
    return retired


def _list_general(
    ontology: Ontology, unused: Collection[str], listed: Collection[str]
) -> frozenset[str]:
    """The unused classes that have a listed name, or lie below a listed ID."""
    below = ontology.descendants([item for item in listed if item in ontology.terms])
    terms = (ontology.terms[i] for i in unused if i in ontology.terms)
    return frozenset(term.id for term in terms if term.id in below or term.name in listed)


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
