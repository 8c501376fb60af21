"""Read and check a manifest of corpora, such as assets/aggregate.yml."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import srsly

from ..errors import InputError
from ..io.format_table import choose_by_name
from ..io.formats.text import read_text
from .aggregate_formats import CORPUS_FORMATS, PAIRED

ANY_LABEL = "*"
_NAME = re.compile(r"\w[\w.-]*")
_TEXTS = ("format", "path", "url", "download", "home", "credit", "license", "stands_in_for")
_ENTRY_KEYS: dict[str, type] = {
    **dict.fromkeys((*_TEXTS, "annotations"), str),
    **dict.fromkeys(("train", "test", "files", "study"), list),
    **dict.fromkeys(("inclusive_ends", "bundle"), bool),
    **dict.fromkeys(("labels", "articles"), dict),
}
_ARTICLE_KEYS: dict[str, type] = dict.fromkeys(("kind", "pattern", "map", "map_line"), str)
_KIND_NAMES = {
    str: "text",
    list: "a name or a list of names",
    bool: "true or false",
    dict: "keys with values",
    int: "a whole number",
}


@dataclass(frozen=True)
class Articles:
    """How a document's ID leads to its article."""

    kind: str = ""
    pattern: str = ".+"
    map: str = ""
    map_line: str = r"(?P<id>\S+)\s+(?P<article>\S+)"


@dataclass(frozen=True)
class Entry:
    """One corpus. docs/papers/aggregate.md explains the fields."""

    name: str
    format: str
    path: str = ""
    url: str = ""
    download: str = ""
    home: str = ""
    credit: str = ""
    license: str = ""
    stands_in_for: str = ""
    train: list[str] = field(default_factory=list)
    test: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    annotations: str = ""
    inclusive_ends: bool = False
    articles: Articles = Articles()
    labels: dict[str, list[str]] = field(default_factory=dict)
    study: list[str] | None = None
    bundle: bool = False

    @property
    def classes(self) -> list[str]:
        return sorted({name for names in self.labels.values() for name in names})


@dataclass(frozen=True)
class Manifest:
    path: Path
    entries: list[Entry]
    seed: int
    # Articles that no training set may have.
    held_out: frozenset[str]


def read_manifest(path: Path) -> Manifest:
    try:
        text = next(read_text(path)).text
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    try:
        data = srsly.yaml_loads(text)
    except ValueError as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    top = _check(data, {"corpora": dict, "seed": int, "held_out": dict}, str(path))
    if not top.get("corpora"):
        raise InputError(f"{path}: list at least one corpus under 'corpora'.")
    entries = [
        _parse_entry(str(name), fields, f"{path}, corpus {name}")
        for name, fields in top["corpora"].items()
    ]
    held_out = _check_lists(top.get("held_out", {}), f"{path}, held_out")
    kinds = {kind.upper(): kind for entry in entries for kind in (entry.name, entry.articles.kind)}
    articles = frozenset(
        f"{kinds.get(kind.upper(), kind)}:{name}"
        for kind, names in held_out.items()
        for name in names
    )
    return Manifest(path, entries, top.get("seed", 0), articles)


def _parse_entry(name: str, data: Any, place: str) -> Entry:
    fields = _check(data, _ENTRY_KEYS, place)
    fields["format"] = choose_by_name(fields.get("format", ""), CORPUS_FORMATS, f"{place}: format")
    fields["labels"] = _check_lists(fields.get("labels", {}), f"{place}, labels")
    fields["articles"] = _parse_articles(fields.get("articles", {}), f"{place}, articles")
    entry = Entry(name, **fields)
    if not _NAME.fullmatch(name):
        raise InputError(f"{place}: a name takes only letters, digits, '_', '.' and '-'.")
    if not bool(entry.train) == bool(entry.test) != bool(entry.files):
        raise InputError(f"{place}: give either 'train' and 'test', or 'files' to be split.")
    if bool(entry.annotations) != (entry.format in PAIRED):
        raise InputError(
            f"{place}: the formats {', '.join(PAIRED)} need 'annotations', and no other takes it."
        )
    for pattern in [*entry.train, *entry.test, *entry.files, entry.annotations, entry.articles.map]:
        parts = PurePath(pattern).parts
        if pattern and (not parts or PurePath(pattern).anchor or ".." in parts or "**" in pattern):
            raise InputError(
                f"{place}: {pattern!r} must be the end of a path, such as 'train/*.ann', without "
                "'..' or '**'. Put the folder in 'path'."
            )
    return entry


def _parse_articles(data: Any, place: str) -> Articles:
    fields = _check(data, _ARTICLE_KEYS, place)
    articles = Articles(**fields | {"kind": fields.get("kind", "").upper()})
    try:
        re.compile(articles.pattern)
        groups = re.compile(articles.map_line).groupindex
    except re.error as error:
        raise InputError(f"{place}: {error.pattern!r} is no regular expression: {error}.") from None
    if not {"id", "article"} <= groups.keys():
        raise InputError(f"{place}: 'map_line' needs the groups (?P<id>...) and (?P<article>...).")
    return articles


def _check_lists(data: dict[Any, Any], place: str) -> dict[str, list[str]]:
    return _check(data, dict.fromkeys(map(str, data), list), place)


def _check(data: Any, kinds: Mapping[str, type], place: str) -> dict[str, Any]:
    """The fields, each of its kind. A single name stands for a list of one."""
    if not isinstance(data, dict):
        raise InputError(
            f"{place}: expected keys such as {next(iter(kinds))!r}, found {data!r:.60}."
        )
    fields = {}
    for key, value in zip(map(str, data), data.values()):
        if key not in kinds:
            raise InputError(f"{place}: unknown key {key!r}. Choose from {', '.join(kinds)}.")
        if kinds[key] is list:
            value = value if isinstance(value, list) else [value]
            is_right = all(type(item) in (str, int) and item != "" for item in value)
            fields[key] = [str(item) for item in value]
        else:
            is_right, fields[key] = isinstance(value, kinds[key]), value
        if not is_right:
            raise InputError(
                f"{place}: {key!r} takes {_KIND_NAMES[kinds[key]]}, not {value!r:.60}."
            )
    return fields
