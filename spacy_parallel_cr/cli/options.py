"""The options that several commands take."""

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..components.cross_references import parse_prefixes
from ..components.loading import ALL, expand_groups
from ..errors import InputError
from ..io.format_table import WRITABLE
from ..jobs.recipe import Recipe

MAX_WORKERS = 1024

OutputFormat = Annotated[
    str | None, Option("--to", metavar="FORMAT", help=f"{', '.join(WRITABLE)}. Default: by suffix.")
]
OutputPath = Annotated[
    Path | None, Option("--output", metavar="PATH", help="File, or folder for brat and bionlp.")
]
Model = Annotated[
    str | None, Option(metavar="NAME_OR_PATH", help="A pipeline to use, not the bundled one.")
]
Sets = Annotated[
    str | None, Option(metavar="A,B", help="Annotation sets. Default: those of the input.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of text files and tables. Default: UTF-8.")
]
TextColumns = Annotated[
    list[str] | None,
    Option("--text-column", metavar="NAME", help="A column or JSON key with text. Repeatable."),
]
IdColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column or JSON key with the documents' IDs.")
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet to read.")]
# What chooses the sets and their concepts.
ReportedSets = Annotated[
    str | None,
    Option(metavar="A,B", help="Annotation sets, or the groups default, pubmed and all."),
]
Ontologies = Annotated[
    list[str] | None,
    Option(metavar="NAME=FILE", help="Also report this ontology as set NAME. Repeatable."),
]
Synonyms = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A table of further names for concepts. Repeatable."),
]
Block = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A table of wordings or IDs never to report. Repeatable."),
]
Conventions = Annotated[
    str | None, Option(metavar="craft", help="Report only the concepts that CRAFT uses.")
]
Under = Annotated[
    list[str] | None,
    Option(metavar="ID", help="In its set, keep only this concept's branch. Repeatable."),
]
NotUnder = Annotated[
    list[str] | None, Option(metavar="ID", help="Drop this concept and all below it. Repeatable.")
]
Xrefs = Annotated[
    str | None, Option(metavar="A,B", help="Add equivalent IDs with these prefixes, as MESH,OMIM.")
]
Classes = Annotated[
    bool, Option("--classes", help="Also report GeneProtein, Chemical and Variant, with no ID.")
]
Strategy = Annotated[
    str | None, Option(metavar="NAME", help="The harmoniser's strategy. Default: learned.")
]
Threshold = Annotated[
    float | None, Option(metavar="P", help="Lowest score to report. Default: for the best F1.")
]
Nested = Annotated[
    bool, Option("--nested", help="Also report names inside a longer mention of their set.")
]
Context = Annotated[
    bool, Option("--context", help="Say which mentions are negated, uncertain or a relative's.")
]
Cues = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="A table of further cues. Implies --context. Repeatable."),
]
Sentences = Annotated[bool, Option("--sentences", help="Add each mention's sentence and section.")]
WorkerCount = Annotated[
    int, Option("--workers", metavar="N", min=1, max=MAX_WORKERS, help="Processes to use.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace brat files that were edited, or are not ours.")
]


def make_recipe(options: Mapping[str, Any]) -> Recipe:
    """From the options that `annotate` and `serve` share, by the names of their parameters."""
    as_given = "model", "strategy", "threshold", "classes", "conventions", "nested", "encoding"
    values = {key: options[key] for key in as_given}
    values |= {key: list(map(Path, options[key] or ())) for key in ("synonyms", "block", "cues")}
    values |= {key: sorted(set(options[key] or ())) for key in ("under", "not_under")}
    return Recipe(
        sets=parse_reported_sets(options["sets"]),
        ontologies=parse_ontologies(options["ontology"]),
        context=options["context"] or bool(options["cues"]),
        xrefs=parse_xrefs(options["xrefs"]),
        **values,
    )


def parse_sets(value: str | None) -> list[str] | None:
    if value is None:
        return None
    names = [name.strip() for name in value.split(",") if name.strip()]
    if not names:
        raise InputError("--sets is empty. Name annotation sets, as in --sets CL,UBERON.")
    return list(dict.fromkeys(names))


def parse_reported_sets(value: str | None) -> str | list[str] | None:
    """As `load` takes them."""
    return ALL if (names := parse_sets(value)) == [ALL] else names


def parse_xrefs(value: str | None) -> list[str]:
    if not (prefixes := parse_prefixes(value)) and value is not None:
        raise InputError("--xrefs is empty. Name prefixes, as in --xrefs MESH,OMIM.")
    return prefixes


def parse_chosen_sets(value: str | None, ontologies: Iterable[str] | None) -> list[str] | None:
    """For commands that take every set of their input unless told otherwise."""
    names, own = parse_sets(value), parse_ontologies(ontologies)
    if names is None or names == [ALL]:
        return None
    members = ([name] if name in own else expand_groups(None, [name]) for name in names)
    return list(dict.fromkeys(chain(*members)))


def parse_ontologies(values: Iterable[str] | None) -> dict[str, Path]:
    ontologies = {}
    for value in values or ():
        name, _, file = (part.strip() for part in value.partition("="))
        if not name or not file:
            raise InputError(f"--ontology {value}: expected NAME=FILE, as in HP=hp.obo.")
        if name in ontologies:
            raise InputError(f"--ontology names {name} twice. A set has one ontology.")
        # Shells do not expand a tilde after NAME=.
        ontologies[name] = Path(file).expanduser()
    return ontologies
