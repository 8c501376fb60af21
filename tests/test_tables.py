"""Tables of documents as people have them: CSV, TSV, workbooks and JSON records."""

import datetime
import json

import pytest
import xlsxwriter
from files import convert, passages, read, run, table, texts, workbook, write

pytestmark = pytest.mark.usefixtures("in_empty_folder")


@pytest.mark.parametrize("column", ["body", "Body Text", "description", "Summary", "content"])
def test_a_title_and_a_further_text_are_both_read_and_named(column):
    status, [record], messages = convert(write("a.csv", f"id,title,{column}\n1,Eye.,Lens cells.\n"))
    assert (status, record["text"]) == (0, "Eye.\nLens cells.")
    assert f"a.csv: the text is read from 'title', '{column}', and the ID from 'id'" in messages
    assert "Warning" not in messages


def test_a_column_of_prose_that_is_not_read_is_named():
    write("a.csv", "id,title,findings\n1,Eye.,\n2,Ear.,The lens is cloudy.\n")
    assert "Not read as text: 'findings'. Choose with --text-column" in convert("a.csv")[2]
    _, records, messages = convert("a.csv", "--text-column", "title", "--text-column", "FINDINGS")
    assert passages(records[1]) == [("title", "Ear."), ("findings", "The lens is cloudy.")]
    assert messages == ""


def test_columns_that_are_not_plain_are_named_with_the_option_that_chooses():
    write("a.csv", "Ward 3\n\npatient,diagnosis,plan\nP1,Cataract,Surgery\n")
    status, records, messages = convert("a.csv")
    assert (status, records) == (1, [])
    assert "a.csv, line 3" in messages and "'patient', 'diagnosis', 'plan'" in messages
    assert "--text-column" in messages
    chosen = "--text-column", "diagnosis", "--id-column", "patient"
    assert texts("a.csv", *chosen) == [("P1", "Cataract")]


@pytest.mark.parametrize("option", ["--text-column", "--id-column"])
@pytest.mark.parametrize("column", ["absent", "9", "0"])
def test_a_chosen_column_that_is_absent_is_an_error(option, column):
    status, records, messages = convert(write("a.csv", "id,text\n1,Eye\n"), option, column)
    assert (status, records) == (1, []) and f"no header has '{column}'" in messages


def test_a_reference_managers_export():
    header = ["Key", "Author", "Title", "Publication Title", "DOI", "Abstract Note", "Notes"]
    header += ["Short Title", *(f"Field {number}" for number in range(75))]
    row = ["K1", "Doe, J", "Eye growth.", "Eye Letters", "10.1/a", "Lens cells.", "To read"]
    _, [record], messages = convert(write("a.csv", table([header, row + [""] * 76]), "utf-8-sig"))
    assert passages(record) == [("title", "Eye growth."), ("abstract", "Lens cells.")]
    assert (record["id"], record["meta"]["Notes"]) == ("10.1/a", "To read")
    assert "'Title', 'Abstract Note'" in messages and len(messages) < 500


@pytest.mark.parametrize("header", ["", "id\ttext\n"])
@pytest.mark.parametrize(
    "cells",
    [
        ('A 5" tumour', "Liver"),
        ('"A 5 tumour', "Liver"),
        ('"Big" tumour', "Liver"),
        ('"A tumour', "Liver", 'Spleen, 5"'),
        ('"Open', '"Open too', "Shut"),
    ],
)
def test_a_quote_in_unquoted_tsv_costs_no_row(header, cells):
    rows = [(str(number), cell) for number, cell in enumerate(cells, 9)]
    assert texts(write("a.tsv", header + "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


def test_an_open_quote_does_not_hold_the_rest_of_the_file():
    write("a.tsv", 'id\ttext\n0\t"Open\n' + "".join(f"{n}\tEye\n" for n in range(1, 1_500)))
    assert len(texts("a.tsv")) == 1_500


def test_a_quoted_cell_with_tabs_and_line_ends_stays_one_and_says_so():
    write("a.tsv", table([["id", "text"], ["1", "Drugs:\nAspirin\t100 mg"]], "\t"))
    _, [record], messages = convert("a.tsv")
    assert record["text"] == "Drugs:\nAspirin\t100 mg" and "read as one row" in messages


def test_a_table_without_a_header_takes_columns_by_number():
    write("a.csv", "11,Eye,Lens cells\n12,Summary,Hair cells\n")
    assert "give numbers" in convert("a.csv")[2]
    chosen = "--id-column", "1", "--text-column", "2", "--text-column", "3"
    assert texts("a.csv", *chosen) == [("11", "Eye\nLens cells"), ("12", "Summary\nHair cells")]


def test_a_title_that_is_a_columns_name_is_no_header():
    assert texts(write("a.csv", "Summary\n\nid;text\n1;Eye\n")) == [("1", "Eye")]
    assert texts(write("a.csv", "Title,Table 1\nid,text\n1,Eye\n")) == [("1", "Eye")]
    write("a.xlsx", workbook(A=[["Column", "Description"]], B=[["id", "text"], [1, "Eye"]]))
    assert texts("a.xlsx") == [("1", "Eye")]


def test_a_row_that_has_columns_names_is_no_header():
    write("a.csv", "patient,kind,text\nP1,visit,Eye\nP2,note,Summary\n")
    assert texts("a.csv") == [("a-1", "Eye"), ("a-2", "Summary")]


def test_web_of_sciences_export():
    write("a.txt", "PT\tTI\tID\tAB\tUT\nJ\tEye.\tCELLS; LENS\tLens.\tWOS:1\n", "utf-16")
    assert texts("a.txt") == [("WOS:1", "Eye.\nLens.")]


def test_a_chosen_column_is_never_ignored_silently():
    write("a.jsonl", '{"title": "Eye", "text": "Lens"}')
    assert (
        "no key 'txet'" in convert("a.jsonl", "--text-column", "title", "--text-column", "txet")[2]
    )
    assert "'txet'" in convert(write("a.txt", "Who\tWhat\nP1\tEye\n"), "--text-column", "txet")[2]
    assert "plain text" in convert(write("a.txt", "An eye."), "--text-column", "2")[2]
    write("a.tsv", "1\tTitle\tEye\n2\ttext\tsummary\n")
    assert texts("a.tsv", "--text-column", "3") == [("a-1", "Eye"), ("a-2", "summary")]


@pytest.mark.parametrize("word", ["NA", "N/A", "NaN", "null", "None", "007", "1e5", "TRUE"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_words_for_a_missing_value_stay_text(word, suffix):
    rows = [["id", "title"], [word, word]]
    contents = {
        "csv": table(rows),
        "xlsx": workbook(A=rows),
        "json": json.dumps([dict(zip(*rows))]),
    }
    assert texts(write(f"a.{suffix}", contents[suffix])) == [(word, word)]


def test_a_workbook_with_a_title_is_read_as_its_csv():
    rows = [["Export"], [], ["PMID", "Title", "Abstract", "Day", "Dose"]]
    typed = [11532192, "Eye.", "Lens\ncells.", datetime.datetime(2024, 2, 1), 2.5]
    write("a.xlsx", workbook(Empty=[], Papers=[*rows, typed, [], [2.0, "Ear."]]))
    plain = ["11532192", "Eye.", "Lens\ncells.", "2024-02-01", "2.5"]
    assert convert("a.xlsx") == convert(write("a.csv", table([*rows, plain, ["2", "Ear."]])))
    assert read("-", stdin=workbook(A=[*rows, typed])) == read("a.csv")[:1]


def test_the_sheets_that_are_not_read_are_named():
    write("a.xlsx", workbook(About=[["By us"]], Old=[["text"], ["Eye"]], New=[["text"], ["Ear"]]))
    _, [record], messages = convert("a.xlsx")
    assert record["text"] == "Eye" and "not 'About', 'New'. Choose with --sheet" in messages
    assert texts("a.xlsx", "--sheet", "new") == [("a-1", "Ear")]
    assert "no sheet 'Next'" in convert("a.xlsx", "--sheet", "Next")[2]


def test_a_formula_without_its_value_is_not_lost():
    _, [record], messages = convert(write("a.xlsx", workbook(A=[["text"], ["=> lens"]])))
    assert record["text"] == "=> lens" and "formula" in messages


def test_a_workbook_with_shared_texts_and_saved_values_as_excel_writes_them():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["id", "text"], [1, "Eye\r\nEar"], [2], [3, "Eye"], [4]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("B3", "=LOWER(B4)", value="eye")
        sheet.write_formula("B5", "=UPPER(B4)", value="EYE")
    status, records, messages = convert("a.xlsx")
    assert (status, messages) == (0, "")
    assert [record["text"] for record in records] == ["Eye\r\nEar", "eye", "Eye", "EYE"]


def test_a_table_of_mentions_comes_back_from_a_workbook():
    write("a.xlsx", workbook(A=[["document", "start", "end", "id"], [7, 0, 4, "X:1"]]))
    [record] = read("a.xlsx")
    assert (record["id"], record["concepts"][0]["id"]) == ("7", "X:1")


def test_other_workbooks_say_how_to_save_them():
    assert "save this workbook as .xlsx" in convert(write("a.xls", b"\xd0\xcf\x11\xe0\0"))[2]


RECORDS = [
    {"pmid": 1, "title": "Eye.", "abstract": "Lens cells.", "year": 2001},
    {"PMID": "2", "Title": "Ear.", "Abstract": None},
]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.txt"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(map(json.dumps, RECORDS)),
        "\n".join(json.dumps(record, indent=1) for record in RECORDS),
        json.dumps({"offset": 0, "description": "A search", "results": RECORDS}),
        json.dumps({"documents": RECORDS}, indent=2),
    ],
    ids=range(6),
)
def test_json_as_people_have_it(name, content):
    first, second = read(write(name, content))
    assert passages(first) == [("title", "Eye."), ("abstract", "Lens cells.")]
    assert (first["id"], first["meta"]) == ("1", {"year": 2001})
    assert (second["id"], second["text"]) == ("2", "Ear.")


def test_json_keys_are_chosen_as_columns_are():
    write("a.json", json.dumps([{"key": "k", "findings": ["Eye.", "Ear."]}]))
    status, _, messages = convert("a.json")
    assert status == 1 and "'key', 'findings'. Choose with --text-column" in messages
    assert texts("a.json", "--text-column", "findings", "--id-column", "key") == [
        ("k", "Eye.\nEar.")
    ]


def test_a_text_keeps_its_offsets_beside_a_title():
    _, [record], messages = convert(write("a.jsonl", '{"title": "Eye", "text": "Lens"}'))
    assert record["text"] == "Lens" and "'title'" in messages and "--text-column" in messages


def test_a_job_is_not_resumed_with_other_columns(matching_model):
    write("in/a.csv", "id,title,body\n1,Lens,Retina\n")
    command = "annotate", "in", "--model", matching_model, "--output", "out/", "--resume"
    assert run(*command).exit_code == 0
    assert "--text-column not given" in run(*command, "--text-column", "body").stderr


def test_a_table_without_a_header_may_have_a_title_and_end_its_rows_with_separators():
    _, records, messages = convert(write("a.tsv", "Ward notes\t\t\n1\tEye\t\n2\tEar\t\n"))
    assert [(record["id"], record["text"]) for record in records] == [("1", "Eye"), ("2", "Ear")]
    assert "a.tsv, line 2 starts the table" in messages
