"""The errors that users can put right themselves."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

RESTORE = "Copy, install or save it again."


class InputError(ValueError):
    """A file, option or pipeline cannot be used. The message says where and what to do."""


class UnknownConcept(InputError, KeyError):
    """No ontology has the ID."""

    # A KeyError's would put the message in quotation marks.
    __str__ = ValueError.__str__


class Note(UserWarning):
    """How something was read, where a user may have meant it otherwise. It is no fault."""


@contextmanager
def naming_damage(path: object) -> Iterator[None]:
    """For reading a saved file. One that is cut short or garbled can fail in any way."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{path}: damaged or missing ({reason:.200}). {RESTORE}") from None


def check_format_version(found: object, latest: int, what: str) -> None:
    if found not in range(1, latest + 1):
        raise InputError(
            f"{what} has format version {found}, and this release reads up to version {latest}. "
            "Upgrade spacy-parallel-cr."
        )


def check_sets(wanted: Iterable[str], known: Collection[str]) -> None:
    unknown = [name for name in wanted if name not in known]
    if unknown:
        raise InputError(
            f"Unknown annotation set {', '.join(map(repr, unknown))}. Choose from "
            f"{', '.join(sorted(known))}, or give an ontology file for it."
        )


def check_extra(extra: str, feature: str, *modules: str) -> None:
    if missing := [name for name in modules if find_spec(name) is None]:
        raise InputError(
            f"{feature} needs {', '.join(missing)}. Install the extra `{extra}`: "
            f"pip install 'spacy-parallel-cr[{extra}]'"
        )
