"""Checks of the files that users saved with a release. `release/make.py` made them."""

import json
from pathlib import Path

import pytest
import spacy
from release.outputs import annotate

COMMIT = "9e9860d"
SAVED = Path(__file__).parent / "release" / COMMIT
# Scores are rounded to four places, and another processor may round the other way.
TOLERANCE = 1.01e-4


def read_lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def roughly(value):
    if isinstance(value, dict):
        return {key: roughly(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(roughly, value))
    return pytest.approx(value, abs=TOLERANCE) if isinstance(value, float) else value


def expected(name):
    return roughly(read_lines(SAVED / f"{name}.jsonl"))


def check_pipeline(name):
    assert annotate(spacy.load(SAVED / name)) == expected(name)
