"""Read CSV, TSV and workbooks: a row for each document, or one for each mention."""

from collections.abc import Callable, Iterator

from ...errors import InputError
from ..document import Document
from ..streams import NO_OPTIONS, Readable, ReadOptions, name_document, name_source, to_input
from .columns import Columns, Teller, choose_columns, list_names, make_document, rate_header
from .headers import Rate, Table, open_separated
from .mention_table import COLUMNS, gather_mentions, lists_mentions

_ID_AND_TEXT = Columns(0, ((1, "text"),))


def rate_any_header(names: list[str], options: ReadOptions = NO_OPTIONS) -> int:
    return len(COLUMNS) if lists_mentions(names) else rate_header(names, options)


def read_table(
    source: Readable,
    wants_mentions: bool | None = None,
    open_table: Callable[[Readable, Rate], Table | None] = open_separated,
) -> Iterator[Document | InputError]:
    """The documents of either kind of table, or of the kind that `wants_mentions` asks for."""
    options = to_input(source).options
    if (table := open_table(source, lambda names: rate_any_header(names, options))) is None:
        return
    has_mentions = table.has_header and lists_mentions(table.names)
    if wants_mentions and not has_mentions:
        fault = (
            "documents without mentions"
            if table.has_header
            else f"no header in {list_names(table.names)}"
        )
        raise InputError(
            f"{table.place}: this table has {fault}. Name the columns: {', '.join(COLUMNS[:6])}."
        )
    if wants_mentions is False and has_mentions:
        raise InputError(
            f"{table.place}: this table has mentions without their texts. Give the texts that "
            "they were found in."
        )
    yield from gather_mentions(table) if has_mentions else _read_documents(table, source)


def _read_documents(table: Table, source: Readable) -> Iterator[Document | InputError]:
    options, stem = to_input(source).options, name_document(source)
    names = (
        table.names if table.has_header else [f"column {i + 1}" for i in range(len(table.names))]
    )
    columns, teller = _choose(table, names, options), Teller(name_source(source), options)
    for number, row in enumerate(table.rows, 1):
        if isinstance(row, InputError):
            yield row
        elif len(row[1]) <= min(columns.texts)[0]:
            yield InputError(
                f"{row[0]}: the row ends before its text. A cell with a line break needs quotes."
            )
        elif row[1] != names:
            cells = row[1] + [""] * (len(names) - len(row[1]))
            teller.tell(columns, names, cells)
            yield make_document(columns, names, cells, f"{stem}-{number}")


def _choose(table: Table, names: list[str], options: ReadOptions) -> Columns:
    is_pair = table.is_keyed and len(names) == 2
    if is_pair and not options.text_columns and not options.id_column:
        return _ID_AND_TEXT
    try:
        columns = choose_columns(tuple(names), options)
    except ValueError as error:
        raise InputError(f"{table.place}: {error}.") from None
    lacks_id = options.id_column and columns.id is None
    if lacks_id or len(columns.texts) < max(len(set(options.text_columns)), 1):
        chosen = [*options.text_columns, *filter(None, [options.id_column])]
        fault = "no header names a column title, abstract or text"
        if options.text_columns or lacks_id:
            fault = f"no header has {' and '.join(map(repr, chosen))}"
        raise InputError(
            f"{table.place}: {fault}. This row has {list_names(table.names)}. Choose the text with "
            "--text-column NAME, and the ID with --id-column NAME. Without a header, give numbers."
        )
    return columns
