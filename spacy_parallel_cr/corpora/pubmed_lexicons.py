"""The lexicons of PubTator's types, each put together from several vocabularies."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.facts import number_family
from ..ontology.genes import add_citations, add_history
from ..ontology.lexicon import Lexicon
from ..ontology.organisms import ORGANISMS
from ..ontology.packed import open_packed
from ..ontology.selection import Selection
from ..ontology.terms import Ontology, Scope, Term, find_reachable
from .vocabularies import Vocabularies

_HUMAN = ORGANISMS[0].taxon
# Shorter names are too often another concept's abbreviation.
_MIN_TWIN_NAME, _MAX_SYMBOL = 6, 9
# The endings that the WHO gives to biological drugs.
_DRUG = re.compile(
    r"^\w+(mab|[a-z]cept|stim|(?<!pep)(?<!nucleo)tide|kin|kinra|plase|cel|relin|ermin)\b"
    r"|^\w+(poetin|ase|gene|cog|feron) (alfa|beta|theta|\w+vec)|^e?poetin"
)
_MAX_STEPS_UP, _MAX_NARROWER_NAMES = 2, 3


def compile_pubmed_lexicon(
    vocabularies: Vocabularies, name: str, annotated: Collection[str]
) -> Lexicon:
    """The concepts in `annotated` get a record, even if none of their names is selected."""
    entry, families = vocabularies.manifest["sets"][name], None
    if name == "Gene":
        ontology, families = _read_genes(vocabularies, entry["obscure"])
    elif name == "CellLine":
        ontology = vocabularies.read("cellosaurus")
    else:
        ontology, twin = read_mesh(vocabularies, entry["trees"]), vocabularies.read(entry["twin"])
        if "gene_products" in entry:
            _leave_out_gene_products(ontology, entry["gene_products"], vocabularies.read("hgnc"))
        equivalents = _borrow_names(ontology, twin)
        for term in ontology.terms.values() if "obscure" in entry else ():
            if term.comment.startswith("SCRClass") and re.search(entry["obscure"], term.name):
                term.searched &= bool(term.synonyms)
        if entry.get("borrows_narrower"):
            _borrow_narrower_names(twin, equivalents)
    selection = Selection(**entry["selection"])
    return compile_lexicon(ontology, {name: SetRules()}, selection, annotated, families)


def read_mesh(vocabularies: Vocabularies, trees: str) -> Ontology:
    mesh = vocabularies.read("descriptors")
    mesh.terms |= vocabularies.read("supplement").terms
    for term in mesh.terms.values():
        term.searched = bool(re.search(trees, term.comment))
    return mesh


def _leave_out_gene_products(mesh: Ontology, trees: str, genes: Ontology) -> None:
    """Headings in these trees that have a gene's name, and records that are only under such."""
    names = {text.lower() for g in genes.terms.values() for text, _ in _list_names(g, Scope.BROAD)}
    headings = {term.id for term in mesh.terms.values() if re.search(trees, term.comment)}
    for term in mesh.terms.values():
        if term.id in headings:
            term.searched &= names.isdisjoint(t.lower() for t, _ in _list_names(term, Scope.EXACT))
        elif term.comment.startswith("SCRClass") and term.parents:
            term.searched &= not headings.issuperset(term.parents) or bool(_DRUG.search(term.name))


def _borrow_names(mesh: Ontology, twin: Ontology) -> dict[str, list[Term]]:
    """From the twin's concepts. Returns MeSH's equivalents of each. OMIM's diseases are added."""
    by_name, by_entry_term = (_index_names(mesh, scope) for scope in (Scope.EXACT, Scope.RELATED))
    equivalents = {}
    for other in filter(lambda term: not term.obsolete, twin.terms.values()):
        owners = [mesh.terms[xref] for xref in other.xrefs if xref in mesh.terms]
        if not owners:
            # ChEBI's own file has no references to MeSH, and Mondo's lacks some.
            texts = (text.lower() for text, _ in _list_names(other, Scope.EXACT))
            matches = [by_name.get(text, ()) for text in texts if len(text) >= _MIN_TWIN_NAME]
            matches.append(by_entry_term.get(other.name.lower(), ()))
            # ChEBI calls nearly all of its synonyms related.
            related = (text for text, _ in other.synonyms if other.prefix == "CHEBI")
            matches += [by_name.get(t.lower(), ()) for t in related if len(t) >= _MIN_TWIN_NAME]
            owners = next((list(some) for some in matches if len(some) == 1), [])
            is_equivalent = bool(owners) and owners[0] in by_name.get(other.name.lower(), ())
        else:
            is_equivalent = True
        if owners:
            equivalents[other.id] = owners
        omim = [xref for xref in other.xrefs if xref.startswith("OMIM:")]
        if omim and not owners:
            owners, is_equivalent = [Term(omim.pop(0), other.name)], True
            mesh.terms.setdefault(owners[0].id, owners[0])
        for owner in owners:
            owner.add_synonyms(
                (text, Scope.RELATED if is_equivalent and scope <= Scope.EXACT else Scope.BROAD)
                for text, scope in _list_names(other, Scope.BROAD)
            )
            owner.alt_ids += tuple(omim)
            owner.xrefs += (other.id, *omim) if is_equivalent else ()
    return equivalents


def _index_names(mesh: Ontology, widest: Scope) -> Mapping[str, list[Term]]:
    index = defaultdict(list)
    for term in filter(lambda term: term.searched, mesh.terms.values()):
        for text in {text.lower() for text, _ in _list_names(term, widest)}:
            index[text].append(term)
    return index


def _borrow_narrower_names(twin: Ontology, equivalents: Mapping[str, list[Term]]) -> None:
    """A concept that MeSH lacks is indexed under the closest one above it."""
    for other in twin.terms.values():
        if other.obsolete or other.id in equivalents:
            continue
        above = [other.id]
        for _ in range(_MAX_STEPS_UP):
            above = [parent for concept_id in above for parent in twin.parents(concept_id)]
            if owners := [owner for parent in above for owner in equivalents.get(parent, ())]:
                names = [text for text, _ in _list_names(other, Scope.EXACT) if not text.isupper()]
                for owner in owners:
                    owner.add_synonyms((text, Scope.NARROW) for text in names[:_MAX_NARROWER_NAMES])
                break


def _list_names(term: Term, widest: Scope) -> Iterator[tuple[str, Scope]]:
    yield term.name, Scope.NAME
    yield from ((text, scope) for text, scope in term.synonyms if scope <= widest)


def _read_genes(vocabularies: Vocabularies, obscure: str) -> tuple[Ontology, dict[str, int]]:
    genes, taxa = vocabularies.read("genes"), {organism.taxon for organism in ORGANISMS}
    # NCBI files a few genes of subspecies and extinct relatives with each species.
    genes.terms = {i: gene for i, gene in genes.terms.items() if gene.taxon in taxa}
    add_citations(genes, *vocabularies.find("citations"))
    for path in vocabularies.find("history"):
        add_history(genes, path)
    families = {gene.id: number_family(gene) for gene in genes.terms.values()}
    _add_hgnc(genes, vocabularies.read("hgnc"), families)
    humans = {families[i]: gene for i, gene in genes.terms.items() if gene.taxon == _HUMAN}
    _add_protein_families(genes, vocabularies)
    diseases = _list_disease_names(vocabularies.read("mondo"))
    for gene in genes.terms.values():
        # Many genes were first named after their disease.
        gene.synonyms = tuple(
            pair for pair in gene.synonyms if pair[0].lower().partition(" (")[0] not in diseases
        )
        if re.search(r"\d[ab]$", gene.name) and families[gene.id] not in humans:
            # Zebrafish has two copies of many genes: pax6a and pax6b.
            shared = number_family(Term(gene.id, gene.name[:-1], taxon=gene.taxon))
            families[gene.id] = shared if shared in humans else families[gene.id]
        human = humans.get(families[gene.id], gene)
        gene.searched = bool(gene.citations or human.citations) or not re.search(
            obscure, gene.comment
        )
        if human is not gene:
            # A family shares its names when it is looked up, so only symbols need their own case.
            said = {text.lower() for text, _ in human.synonyms if " " in text}
            gene.synonyms = tuple(pair for pair in gene.synonyms if pair[0].lower() not in said)
    return genes, families


def _list_disease_names(mondo: Ontology) -> set[str]:
    terms = (term for term in mondo.terms.values() if term.prefix == "MONDO")
    names = (text for term in terms for text, _ in _list_names(term, Scope.EXACT))
    return {text.lower() for text in names if " " in text or len(text) > _MAX_SYMBOL}


def _add_hgnc(genes: Ontology, hgnc: Ontology, families: dict[str, int]) -> None:
    """It has earlier symbols and names, and says which mouse and rat genes are orthologues."""
    by_xref = {xref: gene for gene in genes.terms.values() for xref in (gene.id, *gene.xrefs)}
    for entry in hgnc.terms.values():
        if human := by_xref.get(entry.id):
            human.add_synonyms((text, Scope.RELATED) for text, _ in _list_names(entry, Scope.BROAD))
            human.xrefs += tuple(xref for xref in entry.xrefs if xref.startswith("UniProtKB:"))
            for xref in entry.xrefs:
                if xref.startswith(("MGI:", "RGD:")) and xref in by_xref:
                    families[by_xref[xref].id] = families[human.id]


def _add_protein_families(genes: Ontology, vocabularies: Vocabularies) -> None:
    """PubTator gives a family or complex, such as NF-kappaB, the ID of a member: the most cited."""
    symbols = {f"HGNC:{g.name}": g for g in genes.terms.values() if g.taxon == _HUMAN}
    members = _read_members(vocabularies)
    for family in vocabularies.read("famplex").terms.values():
        below = sorted(find_reachable([family.id], lambda whole: members.get(whole, ())))
        if known := [symbols[member] for member in below if member in symbols]:
            best = max(known, key=lambda gene: gene.citations)
            best.add_synonyms((text, Scope.BROAD) for text, _ in _list_names(family, Scope.BROAD))


def _read_members(vocabularies: Vocabularies) -> Mapping[str, list[str]]:
    members = defaultdict(list)
    (path,) = vocabularies.find("family_members")
    with open_packed(path, "table of families") as (_, file):
        for *member, _, prefix, family in csv.reader(io.TextIOWrapper(file, "utf-8-sig")):
            members[f"{prefix}:{family}"].append(":".join(member))
    return members
