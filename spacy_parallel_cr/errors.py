"""The errors that users can put right themselves."""

from collections.abc import Collection, Iterable


class InputError(ValueError):
    """A file, option or pipeline cannot be used. The message says where and what to do."""


def check_format_version(found: object, supported: int, what: str) -> None:
    if found != supported:
        raise InputError(
            f"{what} has format version {found}, and this release reads version {supported}. "
            "Upgrade spacy-parallel-cr."
        )


def check_sets(wanted: Iterable[str], known: Collection[str]) -> None:
    unknown = [name for name in wanted if name not in known]
    if unknown:
        raise InputError(
            f"Unknown annotation set {', '.join(map(repr, unknown))}. Choose from "
            f"{', '.join(sorted(known))}, or give an ontology file for it."
        )
