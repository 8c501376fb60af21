"""Read the documents of an archive, such as one of PubMed Central's packages."""

import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

from ..errors import InputError
from .document import Document
from .members import DAMAGE, describe_damage, read_members
from .recognition import STANDOFF, infer_format
from .scratch import open_disk_set
from .streams import Input, is_read_once, look_ahead, name_source, unpack

# An archive with an article among its first files is a package of articles.
N_FIRST_FILES = 1_000
_ARTICLE_FORMATS = ("jats", "pubmed", "bioc-xml", "bioc-json")
_ADVICE = "To read them, unpack the archive. For texts, --from can also choose their format."
_FIGURES = (".jpg", ".jpeg", ".gif", ".png", ".tif", ".tiff", ".svg", ".eps")


def read_archive(
    archive: Input,
    chosen: str | None,
    formats: Collection[str],
    read: Callable[[Input, str], Iterable[Document | InputError]],
) -> Iterator[Document | InputError]:
    """The documents of the members that are in the format `chosen`, or else in any of these."""
    is_package = chosen == "jats" or (not chosen and _has_articles(archive))
    wanted = (
        {chosen} if chosen else {*formats}.intersection(_ARTICLE_FORMATS if is_package else formats)
    )
    n_read, n_skipped, example = 0, 0, None
    with open_disk_set() as articles:
        for entry in _sort_members(archive):
            if isinstance(entry, InputError):
                yield entry
                continue
            member, name, head = entry
            if chosen and not is_package and name in ("", "text") and b"\0" not in head:
                name = chosen
            if name not in wanted or name in STANDOFF:
                n_skipped, example = n_skipped + 1, example or member.path
                continue
            n_read += 1
            try:
                for document in read(member, name):
                    # An article may be there as .nxml and as .xml, or in two folders.
                    if (
                        name != "jats"
                        or isinstance(document, InputError)
                        or articles.add(document.id, document.text)
                    ):
                        yield document
            except DAMAGE as error:
                yield describe_damage(member.path, error)
    if not n_read:
        such = f", such as {example}" if example else ""
        raise InputError(
            f"{name_source(archive)}: none of its files can be read here{such}. {_ADVICE}"
        )
    if n_skipped:
        warnings.warn(
            f"{name_source(archive)}: skipped {n_skipped:,} file(s) of other formats, such as "
            f"{example}. {_ADVICE}",
            stacklevel=1,
        )


def _sort_members(archive: Input) -> Iterator[tuple[Input, str, bytes] | InputError]:
    """Each but the pictures, with its format and its first bytes."""
    for relative, contents in read_members(archive):
        if relative.suffix.lower() in _FIGURES:
            continue
        path = Path(f"{name_source(archive)}/{relative}")
        try:
            head, file = look_ahead(unpack(contents, path))
        except DAMAGE as error:
            yield describe_damage(path, error)
        except InputError as error:
            yield error
        else:
            name = infer_format(path, head, archive.options)
            yield Input(path, archive.options, file), name, head


def _has_articles(archive: Input) -> bool:
    """The supplements beside an article may come before it. A pipe is taken for a package."""
    if is_read_once(archive):
        return True
    # Reading it will meet the same fault, and report it in its turn.
    with suppress(InputError), closing(_sort_members(archive)) as members:  # type: ignore[type-var]
        first = islice(members, N_FIRST_FILES)
        return any(isinstance(entry, tuple) and entry[1] == "jats" for entry in first)
    return False
