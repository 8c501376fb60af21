"""A short form means what its long form does, whatever it meant in training."""

import numpy as np

from ..arrays import Array, find_sorted, order_rows
from ..text.hashing import combine
from .reading import Reading
from .routes import supported_by
from .selection import Scored
from .surfaces import Surfaces

_SURE = 0.75


def follow_definitions(reading: Reading, candidates: Array, rows: Array, scored: Scored) -> Scored:
    """Raise a short form's scores to a share of a sure long form's. `scored` is for these `rows`.

    Under a corpus's conventions the networks alone decide, as they do in training.
    """
    short = np.flatnonzero(supported_by(candidates, "defined") & reading.is_free[candidates["set"]])
    if not len(short):
        return scored
    uses, known = candidates.take(short), scored.candidates
    wanted = combine(uses["set"], uses["concept"], *Surfaces(reading, uses).long_forms)
    places = combine(known["set"], known["concept"], known["start"], known["end"])
    order = order_rows(places)
    long = np.append(order, -1)[find_sorted(places[order], wanted)]
    scores = np.zeros((2, len(candidates)), np.float32)
    scores[:, rows] = scored.probabilities, scored.credits
    is_sure = (long >= 0) & (scored.probabilities[long] >= _SURE)
    inherited = scores[:, rows[long]] * is_sure * reading.spec.caps.definition_share
    scores[:, short] = np.maximum(scores[:, short], inherited)
    kept = np.flatnonzero(np.bincount(np.append(rows, short[is_sure])))
    return Scored(candidates.take(kept), *scores[:, kept])
