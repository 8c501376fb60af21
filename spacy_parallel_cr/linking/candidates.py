"""Run a spec's routes, weed out what they found, and merge the rest into candidates."""

from functools import partial

import numpy as np

from ..arrays import Array, first_of_runs, order_rows, rank_in_runs
from ..ontology.matching import Level, shapes
from ..ontology.terms import Scope
from ..text.keys import Kind
from .features.counts import HOPELESS, is_hopeless
from .reading import Reading
from .routes import ROUTES, came_by, supported_by
from .routes.look_up import look_up_everywhere, look_up_in_own_set
from .routes.search import Search, Step
from .species import list_gene_sets, settle_species
from .surfaces import Surfaces
from .table import NO_LEVEL, NOBODY, count_characters, number_places, stack
from .vetoes import is_misread_note, is_misread_symbol, is_overruled, is_part_of_other_name


def propose(reading: Reading) -> Array:
    """The candidates of all sets, each once, sorted by set and place."""
    if len(reading.tokens) == len(reading.tokens.sections):
        return stack([])
    search = Search(reading, partial(_is_idle, reading))
    for step in Step:
        search.found[step] = _run_step(search, step)
    found = stack(list(search.found.values()))
    if reading.spec.caps.settles_species:
        found = settle_species(reading, found, came_by(found, "prefixed"))
    if reading.spec.caps.reads_warily:
        is_taken = is_part_of_other_name(reading, found)
        found = _drop(reading, found, is_taken, "part of a Latin name or a date")
    if reading.spec.caps.reads_notes:
        reason = "it spans two items, or its first word is denied"
        found = _drop(reading, found, is_misread_note(reading, found), reason)
    found = _drop(reading, found, _is_unconventional(reading, found), "outside the conventions")
    if reading.dictionary.branches:
        found = _drop(reading, found, _is_unwanted(reading, found), "outside the chosen branches")
    is_stopped = reading.dictionary.is_stopped(search.keys, found["start"], found["end"])
    found = _merge(reading, _drop(reading, found, is_stopped, "a stop word"))
    if reading.spec.caps.reads_warily:
        found = _drop(reading, found, is_misread_symbol(reading, found), "a misread symbol")
    reason = "the text defines this short form otherwise"
    return _drop(reading, found, is_overruled(reading, found), reason)


def _run_step(search: Search, step: Step) -> Array:
    reading, tables = search.reading, []
    for name, route in ROUTES.items():
        if (
            route.step == step
            and name in reading.spec.routes
            and name not in reading.skipped_routes
        ):
            rows = route.find(search)
            rows["route"], rows["support"] = route.code, 1 << route.code
            tables.append(rows)
    found = stack(tables)
    if step == Step.WORDINGS:
        # `--explain` lists what the lexicons have for those too.
        may_be_name = ~_is_too_short(reading, found) | (reading.outcomes is not None)
        found = look_up_everywhere(reading, found, np.flatnonzero(may_be_name))
        found = _drop(reading, found, _is_cold(search, found), "the span tagger sees nothing here")
    elif step == Step.GUESSED_WORDINGS:
        found = look_up_in_own_set(reading, found)
    if step in (Step.PHRASES, Step.WORDINGS):
        found = _drop(reading, found, _is_too_short(reading, found), "too short")
        found = _drop(reading, found, _is_recased_acronym(reading, found), "not in capitals")
        if reading.spec.caps.drops_early:
            found = _drop(reading, found, is_hopeless(Surfaces(reading, found)), HOPELESS)
    return found


def _drop(reading: Reading, found: Array, is_dropped: Array, reason: str) -> Array:
    reading.note(reason, found, is_dropped)
    return found.compress(~is_dropped) if is_dropped.any() else found


def _is_idle(reading: Reading, found: Array) -> Array:
    """`--explain` lists these, and so has them dropped place by place."""
    if reading.outcomes is not None:
        return np.zeros(len(found), bool)
    is_idle = _is_too_short(reading, found)
    return is_idle | (reading.spec.caps.drops_early and is_hopeless(Surfaces(reading, found)))


def _is_cold(search: Search, found: Array) -> Array:
    """Parts of words, and first fragments, that were looked up for the sake of another set."""
    places = found["set"], np.where(found["left_trim"], found["start"], found["gap_start"] - 1)
    is_cold = came_by(found, "piece") & ~search.may_cut[places]
    return is_cold | came_by(found, "split") & ~search.may_split[places]


def _is_unconventional(reading: Reading, found: Array) -> Array:
    """The memory and the ID tagger know concepts that a corpus's conventions may not have."""
    is_outside = np.zeros(len(found), bool)
    for position, lexicon in enumerate(reading.lexicons):
        if lexicon.conventions:
            rows = np.flatnonzero(found["set"] == position)
            is_outside[rows] = ~lexicon.is_allowed(found["concept"][rows])
    return is_outside


def _is_unwanted(reading: Reading, found: Array) -> Array:
    is_unwanted = np.zeros(len(found), bool)
    for position, name in enumerate(reading.sets):
        if branches := reading.dictionary.branches.get(name):
            rows = np.flatnonzero(found["set"] == position)
            is_unwanted[rows] = ~branches.keeps(found["concept"][rows])
    return is_unwanted


def _is_too_short(reading: Reading, found: Array) -> Array:
    """Nearly every letter, and pair of letters, is somebody's name for a gene or a chemical."""
    keys, lengths = reading.tokens.keys, count_characters(reading.tokens, found)
    is_piece, is_lower = came_by(found, "piece"), keys.kinds[found["start"]] == Kind.LOWER
    is_joined = keys.joined[found["start"]] | keys.joined[found["end"]]
    unseen = (lengths == 1) | (lengths == 2) & (is_piece | is_lower)
    return np.where(found["in_memory"], (lengths == 1) & is_joined & ~is_piece, unseen)


def _is_recased_acronym(reading: Reading, found: Array) -> Array:
    """With no annotations to say otherwise, "cold" is not the synonym COLD, nor "Rb" RB."""
    is_acronym = (found["name_shape"] == Kind.UPPER) & (found["scope"] != Scope.NAME)
    is_recased = shapes(reading.tokens.keys, found["start"], found["end"]) <= Kind.TITLE
    return is_acronym & is_recased & (reading.remembered_sets[found["set"]] < 0)


def _merge(reading: Reading, found: Array) -> Array:
    """Of the rows for one place and concept, keep the most direct, with the support of all."""
    if not len(found):
        return found
    places, distances = number_places(found), _rank_directness(reading.spec.routes, found)
    order = order_rows(places, found["concept"], 2 * distances + found["is_borrowed"])
    found, places, distances = found.take(order), places[order], distances[order]
    firsts = np.flatnonzero(first_of_runs(places, found["concept"]))
    merged = found.take(firsts)
    for name in ("support", "in_lexicon", "in_memory"):
        merged[name] = np.bitwise_or.reduceat(found[name], firsts)
    lowest, highest = (pick.reduceat(found["owner"], firsts) for pick in (np.minimum, np.maximum))
    merged["owner"] = np.where(lowest == highest, lowest, NOBODY)
    is_vouched = merged["in_memory"] | supported_by(merged, "tagged", "id_run")
    ranks = [~is_vouched, distances[firsts]]
    if reading.spec.caps.prefers_names:
        is_name = supported_by(merged, "phrase", "defined") & (merged["level"] <= Level.SPELLING)
        is_known, priors = is_name | merged["in_memory"], _read_priors(reading, merged) * is_name
        ranks = [~is_known, ~is_vouched, -priors, distances[firsts]]
    order = order_rows(places[firsts], *ranks)
    is_surplus = rank_in_runs(places[firsts[order]]) >= reading.spec.caps.concepts_a_place
    return _drop(
        reading, merged.take(order), is_surplus, "too many concepts match these words better"
    )


def _read_priors(reading: Reading, found: Array) -> Array:
    priors = np.zeros(len(found), np.int64)
    for position, genes in list_gene_sets(reading):
        rows = np.flatnonzero(found["set"] == position)
        priors[rows] = genes.family_priors[found["concept"][rows]]
    return priors


def _rank_directness(routes: list[str], found: Array) -> Array:
    """Lowest for the most direct route, then for the closest name, then for its scope."""
    codes = [ROUTES[name].code for name in routes]
    ranks = np.zeros(max(codes) + 1, np.int64)
    ranks[codes] = np.arange(len(codes))
    columns = ranks[found["route"]], found["level"], found["scope"]
    return np.ravel_multi_index(columns, (len(codes), NO_LEVEL + 1, len(Scope)))
