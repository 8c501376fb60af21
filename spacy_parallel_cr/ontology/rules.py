"""A reader for users' lists of synonyms and of blocked terms."""

import warnings
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import InputError, check_sets
from ..io.identifiers import to_curie
from .additions import Added, SetChooser
from .lexicon import Lexicon
from .packed import open_packed
from .rows import ID_HEADINGS, Row, looks_like_id, read_table

_HEADINGS = {
    "set": r"(annotation ?)?set|ontology",
    "id": ID_HEADINGS,
    "wording": r"wordings?|synonyms?|alias|text|mention|phrase",
    # Beside a column of wordings, this one has the concepts' names.
    "name": r"name|label|terms?",
}
_MAX_LISTED = 3


class Rule(NamedTuple):
    """A synonym has all three. In a blocked term, an empty field stands for any."""

    set: str
    id: str
    wording: str


class _Entry(NamedTuple):
    place: str
    rule: Rule
    has_header: bool
    # The concept's name, if the file has a column for it.
    name: str


def read_synonyms(
    path: Path, chooser: SetChooser, earlier: Added, encoding: str | None = None
) -> tuple[list[Rule], Added]:
    """The rules, and the concepts that this file and the `earlier` ones add."""
    rules: list[Rule] = []
    added, names, places = dict(earlier), {}, []
    homes = {concept_id: set_name for set_name, concept_id in added}
    for place, rule, has_header, name in _read_rules(path, "synonym", chooser.lexicons, encoding):
        # A list of wordings to curate has an ID only where somebody has filled it in.
        if has_header and not rule.id:
            continue
        if not rule.id or not rule.wording:
            raise InputError(
                f"{place}: expected an ID of this pipeline's ontologies, and a wording."
            )
        if sets := _find_sets(rule, chooser.lexicons):
            rules += (rule._replace(set=set_name) for set_name in sets)
            continue
        _refuse_obsolete(place, rule, chooser.lexicons)
        home = rule.set or homes.get(rule.id) or chooser.choose(rule.id)
        if home is None:
            raise InputError(
                f"{place}: no ontology of this pipeline has {rule.id}. Correct it, or to add it as "
                "a new concept, give the file a `set` column that says where it belongs."
            )
        homes[rule.id] = home
        rules.append(rule._replace(set=home))
        if (home, rule.id) not in added:
            added[home, rule.id] = rule.wording
            places.append(f"{place}: {home} has no {rule.id}")
        if name and (home, rule.id) not in names:
            names[home, rule.id] = name
    if places:
        _warn_of_additions(places)
    return rules, added | names


def _refuse_obsolete(place: str, rule: Rule, lexicons: Mapping[str, Lexicon]) -> None:
    for name, lexicon in lexicons.items():
        if rule.set in ("", name) and lexicon.find(rule.id) is not None:
            raise InputError(
                f"{place}: {rule.id} is not a live concept of {name}: it is obsolete. Correct it, "
                "or give an ontology that has it."
            )


def _warn_of_additions(places: list[str]) -> None:
    n_more = len(places) - _MAX_LISTED
    listed = "; ".join(places[:_MAX_LISTED]) + (f"; and {n_more:,} more" if n_more > 0 else "")
    warnings.warn(
        f"{listed}. Such an ID is added as a new concept, so check it for typing errors.",
        stacklevel=3,
    )


def read_blocked(
    path: Path,
    lexicons: Mapping[str, Lexicon],
    added_ids: Collection[str] = (),
    encoding: str | None = None,
) -> Iterator[Rule]:
    for place, rule, *_ in _read_rules(path, "block", lexicons, encoding):
        if not rule.id and not rule.wording:
            raise InputError(f"{place}: expected a wording or an ID to block.")
        # A variant's ID is in no ontology.
        is_listed = rule.id and not rule.id.startswith(("HGVS:", "dbSNP:"))
        is_listed = is_listed and rule.id not in added_ids
        if is_listed and all(lexicon.find(rule.id) is None for lexicon in lexicons.values()):
            warnings.warn(f"{place}: no ontology of this pipeline has {rule.id}.", stacklevel=2)
        yield rule


def _find_sets(rule: Rule, lexicons: Mapping[str, Lexicon]) -> list[str]:
    """The sets that look for the concept, or failing that those that have a record of it."""
    numbers = {name: lexicons[name].find_current(rule.id) for name in lexicons}
    known = [name for name, number in numbers.items() if number >= 0 and rule.set in ("", name)]
    return [name for name in known if lexicons[name].in_set(name, np.array(numbers[name]))] or known


def _read_rules(
    path: Path, what: str, lexicons: Mapping[str, Lexicon], encoding: str | None
) -> Iterator[_Entry]:
    sets = {name.lower(): name for name in lexicons} | {name: name for name in lexicons}
    with open_packed(path, what) as (_, file):
        table = read_table(file, path, _HEADINGS, encoding)
        column = "wording" if "wording" in table.columns else "name"
        if table.columns and what == "synonym" and not {"id", column} <= set(table.columns):
            raise InputError(f"{path}: the header needs the columns id and wording.")
        for row in table.rows:
            if table.columns:
                rule = Rule(*(next(iter(table.pick(row, c)), "") for c in ("set", "id", column)))
            else:
                rule = _sort_cells(row, sets, lexicons)
            set_name = sets.get(rule.set) or sets.get(rule.set.lower(), rule.set)
            try:
                check_sets(filter(None, [set_name]), lexicons)
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from None
            rule = Rule(set_name, to_curie(rule.id), rule.wording)
            name = next(iter(table.pick(row, "name")), "")
            yield _Entry(row.place, rule, bool(table.columns), name)


def _sort_cells(row: Row, sets: Mapping[str, str], lexicons: Mapping[str, Lexicon]) -> Rule:
    """With no header, a set comes first, and an ID is told from a wording by its form."""
    cells = [cell for cell in row.cells if cell]
    has_set = len(cells) > 2 or (len(cells) == 2 and cells[0] in sets.values())
    set_name = cells.pop(0) if has_set else ""
    known = [c for c in cells if any(each.find(c) is not None for each in lexicons.values())]
    concept_id = next(iter(known + list(filter(looks_like_id, cells))), "")
    if concept_id:
        cells.remove(concept_id)
    if len(cells) > 1:
        raise InputError(
            f"{row.place}: cannot tell the set, the ID and the wording in {row.cells[:4]}. "
            "Give the file a header with the columns set, id and wording."
        )
    return Rule(set_name, concept_id, "".join(cells))
