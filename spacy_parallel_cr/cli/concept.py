"""`parallel-cr concept`"""

import sys
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Annotated

from typer import Argument, Option

from ..components.concepts import Concept, Concepts, describe_concept
from ..components.loading import BUNDLED, load_pipeline
from ..errors import UnknownConcept
from ..io.atomic import write_chunks
from ..io.formats.jsonl_writer import render_json
from ..io.formats.terminal import render_table
from ..io.identifiers import list_spellings
from .messages import reporting
from .options import Encoding, Model, Synonyms, parse_ontologies, parse_reported_sets

_MOST_LISTED = 20


def concept(
    ids: Annotated[list[str], Argument(metavar="ID", help="CURIEs or IRIs.")],
    as_json: Annotated[
        bool, Option("--json", help="Print a line of JSON for each, with all its descendants.")
    ] = False,
    model: Model = None,
    sets: Annotated[
        str | None, Option(metavar="A,B", help="The sets to look in first. Default: any.")
    ] = None,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Look in this ontology first. Repeatable."),
    ] = None,
    synonyms: Synonyms = None,
    encoding: Encoding = None,
) -> None:
    """Show a concept's name, synonyms, parents, ancestors, descendants and equivalent IDs."""
    with reporting() as messages:
        ontologies = parse_ontologies(ontology)
        chosen = parse_reported_sets(sets) or list(ontologies) or None
        nlp = load_pipeline(
            model or BUNDLED, chosen, ontologies, synonyms=synonyms, encoding=encoding
        )
        concepts, n_shown = Concepts(nlp), 0
        for given in ids:
            try:
                found = concepts[given]
            except UnknownConcept as error:
                messages.fail(str(error))
                continue
            if found.id.lower() not in map(str.lower, list_spellings(given)):
                messages.tell(f"{given} leads to {found.id}.")
            if as_json:
                text = render_json(describe_concept(concepts, given)) + "\n"
            else:
                above, below = concepts.ancestors(given), concepts.descendants(given)
                text = "\n" * bool(n_shown) + render_table(
                    _list_lines(concepts, found, above, below)
                )
            write_chunks([text], sys.stdout.buffer)
            n_shown += 1


def _list_lines(
    concepts: Concepts, found: Concept, ancestors: list[str], descendants: list[str]
) -> Iterator[tuple[str, str]]:
    def label(ids: list[str]) -> list[str]:
        return [f"{own}  {concepts[own].name}" if own in concepts else own for own in ids]

    by_scope = groupby(zip(found.scopes, found.synonyms), itemgetter(0))
    n_more = len(descendants) - _MOST_LISTED
    sections = {
        "ID": [found.id + " (obsolete)" * found.obsolete],
        "Replaced by": [found.replaced_by] if found.replaced_by else [],
        "Name": [found.name],
        "Set": [found.set],
        "Species": label([found.taxon] if found.taxon else []),
        **{f"{scope.title()} synonyms": [text for _, text in own] for scope, own in by_scope},
        "Xrefs": found.xrefs,
        "Parents": label(found.parents),
        "Ancestors": label(ancestors),
        "Descendants": label(descendants[:_MOST_LISTED])
        + [f"and {n_more:,} more, which --json lists"] * (n_more > 0),
    }
    for heading, values in sections.items():
        yield from ((heading * (not number), value) for number, value in enumerate(values))
