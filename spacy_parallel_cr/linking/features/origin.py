"""Features of how a candidate was found, and of its concept."""

import numpy as np

from ...arrays import rank_in_runs
from ...ontology.terms import Scope
from ..routes import ROUTES, came_by
from ..routes.short_forms import N_FITS
from ..surfaces import Surfaces
from ..table import NO_LEVEL
from .encoding import Columns, feature, one_hot, scaled_log
from .form import N_CASES


@feature
def which_set(surfaces: Surfaces) -> Columns:
    """A column for each set of the training data, and one for any other."""
    yield one_hot(surfaces.memory_sets, len(surfaces.reading.memory.concepts))
    yield surfaces.memory_sets < 0


@feature
def twin_conventions(surfaces: Surfaces) -> Columns:
    """Whether its set learned from a twin's corpora, and is to mark what those do."""
    yield surfaces.reading.follows_twin[surfaces.sets] & (surfaces.memory_sets >= 0)


@feature
def other_guidelines(surfaces: Surfaces) -> Columns:
    """Only ever set in training, where it takes up what one corpus marks otherwise."""
    yield surfaces.reading.differs[surfaces.sets]


@feature
def route(surfaces: Surfaces) -> Columns:
    """For each route of the spec, whether it is the most direct that found the candidate."""
    yield surfaces.candidates["route"] == _list_codes(surfaces)


@feature
def support(surfaces: Surfaces) -> Columns:
    """For each route of the spec, whether it found the candidate."""
    yield surfaces.candidates["support"] >> _list_codes(surfaces) & 1


def _list_codes(surfaces: Surfaces) -> np.ndarray:
    return np.array([[ROUTES[name].code] for name in surfaces.reading.spec.routes], np.uint32)


@feature
def source(surfaces: Surfaces) -> Columns:
    """Whether the ontology has the wording, and whether it was annotated in training."""
    yield surfaces.candidates["in_lexicon"]
    yield surfaces.candidates["in_memory"]


@feature
def name_match(surfaces: Surfaces) -> Columns:
    """How closely the text follows the ontology's name, and that name's scope and letter case."""
    rows = surfaces.candidates
    is_named = rows["level"] != NO_LEVEL
    yield one_hot(rows["level"], NO_LEVEL)
    yield one_hot(rows["scope"], Scope.BROAD + 1) & is_named
    yield one_hot(rows["name_shape"], N_CASES) & is_named


@feature
def long_form_fit(surfaces: Surfaces) -> Columns:
    """For a short form, how much of its long form the concept was found in."""
    yield one_hot(surfaces.candidates["fit"], N_FITS)


@feature
def ambiguity(surfaces: Surfaces) -> Columns:
    """How many concepts the place has, how many of them by a name, and this one's rank."""
    rows, places = surfaces.candidates, np.cumsum(surfaces.new_place) - 1
    is_named = (rows["level"] != NO_LEVEL) & came_by(rows, "phrase", "piece", "expanded", "split")
    yield scaled_log(np.bincount(places)[places])
    yield scaled_log(np.bincount(places, is_named)[places])
    yield scaled_log(rank_in_runs(places))


@feature
def nested(surfaces: Surfaces) -> Columns:
    """Whether it lies inside a longer name of its set."""
    yield surfaces.is_nested


@feature
def guessed_word(surfaces: Surfaces) -> Columns:
    """How often the document has the word that a guess adds or drops."""
    rows, stems = surfaces.candidates, surfaces.reading.local_stems
    is_guess = came_by(rows, "carried", "lengthened", "shortened", "derived", "reworded")
    guesses, found = np.flatnonzero(is_guess & (rows["clue"] != 0)), np.zeros(len(rows))
    clues = surfaces.keys.localise(rows["clue"][guesses], surfaces.starts[guesses])
    found[guesses] = stems.searchsorted(clues, "right") - stems.searchsorted(clues)
    yield scaled_log(found)


@feature
def annotated_concept(surfaces: Surfaces) -> Columns:
    """Whether the concept was annotated in training."""
    yield surfaces.slots >= 0


@feature
def prominence(surfaces: Surfaces) -> Columns:
    """How many names and children the concept has."""
    concepts, parts = (
        surfaces.candidates["concept"],
        zip(surfaces.reading.lexicons, surfaces.set_rows),
    )
    yield np.hstack([lexicon.prominence(concepts[rows]) for lexicon, rows in parts]) / 4
