"""The studies' results as tables."""

from collections.abc import Iterable, Sequence

from ..evaluation.tables import Cell, Table
from .curves import Curve
from .names import Design
from .orthography import Profile
from .power_law import MIN_POINTS
from .word_features import FEATURES

_CURVE_COLUMNS = ["tagger", "class", "design", "trained on", "tested on", "mean"]


def tabulate_points(curves: Iterable[Curve]) -> Table:
    return Table(
        [*_CURVE_COLUMNS, "documents", "precision", "recall", "f1", "added"],
        [[*_name_curve(curve), *point] for curve in curves for point in curve.points],
    )


def tabulate_fits(curves: Iterable[Curve]) -> Table:
    rows = []
    for curve in curves:
        if len(curve.points) == 1 or curve.experiment.design == Design.SEQUENTIAL:
            continue
        row = [*_name_curve(curve), curve.points[-1].size, curve.points[-1].f1]
        if fit := curve.fit:
            plateau = [None, None] if fit.plateau is None else [fit.plateau, fit.plateau_error]
            note = "plateau undetermined" if fit.plateau is None else ""
            rows.append([*row, fit.a, fit.b, fit.c, fit.rmse, *plateau, fit.doubling_gain, note])
        else:
            is_short = sum(point.f1 > 0 for point in curve.points) < MIN_POINTS
            reason = f"fewer than {MIN_POINTS} points above 0" if is_short else "F does not rise"
            rows.append([*row, *[None] * 7, f"no fit: {reason}"])
    columns = ["a", "b", "c", "rmse", "plateau", "plateau error", "doubling gain", "note"]
    return Table([*_CURVE_COLUMNS, "documents", "f1", *columns], rows)


def tabulate_full_size(curves: Sequence[Curve]) -> Table:
    """For each test corpus, every tagger's F-score with its own, all and the other corpora."""
    scores: dict[tuple[str, str, str], dict[tuple[str, str], float]] = {}
    for curve in curves:
        experiment = curve.experiment
        if experiment.design == Design.SEQUENTIAL or curve.trained_on not in ("", curve.tested_on):
            continue
        row = scores.setdefault((experiment.class_name, curve.tested_on, curve.mean), {})
        row[experiment.design, experiment.tagger] = curve.points[-1].f1
    designs = list(Design)
    columns = sorted(
        {column for row in scores.values() for column in row},
        key=lambda column: (designs.index(Design(column[0])), column[1]),
    )
    classes = [name for name, _, _ in scores]
    names = sorted(scores, key=lambda name: (classes.index(name[0]), name[2]))
    return Table(
        ["class", "tested on", "mean", *map(" ".join, columns)],
        [[*name, *map(scores[name].get, columns)] for name in names],
    )


def tabulate_profiles(profiles: Iterable[Profile]) -> Table:
    header = ["class", "corpus", "entity words", "other words", "samples", "feature"]
    header += ["entity share", "other share", "q mean", "q deviation", "characteristic"]
    rows: list[list[Cell]] = [
        [p.class_name, p.corpus, p.n_entity_words, p.n_other_words, p.n_samples, *cells]
        for p in profiles
        for cells in zip(
            FEATURES,
            p.entity_shares,
            p.other_shares,
            p.q_means,
            p.q_deviations,
            map(int, p.is_characteristic),
        )
    ]
    return Table(header, rows)


def _name_curve(curve: Curve) -> list[Cell]:
    return [*curve.experiment.name, curve.trained_on, curve.tested_on, curve.mean]
