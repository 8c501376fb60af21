"""Each set's best fixed strategy by SER and by F1: Table 2 of Furrer et al. 2020."""

import json
from math import isclose, isfinite
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..evaluation.tables import Cell, Table
from ..io.streams import name_source, open_source
from ..linking.strategies import STRATEGIES
from .published import read_published

_BEST_OF = {"ser": min, "f1": max}
# By set, then by measure, then by strategy.
Results = dict[str, dict[str, dict[str, float]]]


def read_results(path: Path) -> Results:
    """The fixed strategies' scores in a cross-validation.json or a strategies.json."""
    source = name_source(path)
    try:
        with open_source(path) as file:
            content = json.load(file, parse_int=float)
    except FileNotFoundError:
        raise InputError(f"{source}: no such file.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: not JSON: {error}.") from None

    def look_up(*keys: str) -> Any:
        value = content
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def refuse(expected: str, *keys: str) -> InputError:
        return InputError(
            f"{source}: expected {expected} at {' > '.join(keys)}. Give the cross-validation.json "
            "of `spacy project run calibrate`, or the strategies.json of `study strategies`."
        )

    top = ["ablation"] if look_up("ablation") else []
    results: Results = {}
    for strategy in STRATEGIES:
        place = [*top, strategy, "sets"]
        if not (look_up(*place) and isinstance(look_up(*place), dict)):
            raise refuse("the scores of each set", *place)
        # A set with no gold mention is listed only by the strategies that predict one.
        for name in [*results] or [n for n in look_up(*place) if look_up(*place, n, "gold") != 0]:
            for measure in _BEST_OF:
                score = look_up(*place, name, measure)
                if not isinstance(score, float) or not isfinite(score):
                    raise refuse("a number", *place, name, measure)
                results.setdefault(name, {}).setdefault(measure, {})[strategy] = score
    return results


def tabulate_best(results: Results) -> Table:
    """Strategies that tie are joined with a slash."""
    rows = []
    for name, by_measure in sorted(results.items()):
        row: list[Cell] = [name]
        for measure, scores in by_measure.items():
            best = _BEST_OF[measure](scores.values())
            row += ["/".join(s for s, score in scores.items() if isclose(score, best)), best]
        paper = read_published()["best_strategies"].get(name)
        row += ["/".join(paper.get(key, paper["ser"])) if paper else None for key in _BEST_OF]
        rows.append(row)
    return Table(["set", "by ser", "ser", "by f1", "f1", "paper by ser", "paper by f1"], rows)
