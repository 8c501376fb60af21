"""Small files as people have them, and the command line to read them with."""

import csv
import io
import json
import tarfile
import zipfile
from pathlib import Path

from openpyxl import Workbook
from typer.testing import CliRunner

from spacy_parallel_cr.cli.main import app


def write(name, content, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return name


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)


def convert(*arguments, stdin=None):
    """The exit status, the records and the messages."""
    result = run("convert", *arguments, "--to", "jsonl", stdin=stdin)
    records = [json.loads(line) for line in result.stdout.split("\n") if line]
    return result.exit_code, records, result.stderr


def read(*arguments, stdin=None):
    status, records, messages = convert(*arguments, stdin=stdin)
    assert status == 0, messages
    return records


def texts(*arguments, stdin=None):
    return [(record["id"], record["text"]) for record in read(*arguments, stdin=stdin)]


def passages(record):
    return [(p["type"], record["text"][p["start"] : p["end"]]) for p in record["passages"]]


def table(rows, separator=",", line_end="\r\n"):
    csv.writer(out := io.StringIO(), delimiter=separator, lineterminator=line_end).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def archive(kind, members):
    """`kind` is "zip", or a tar's compression."""
    out, members = io.BytesIO(), {name: _to_bytes(own) for name, own in members.items()}
    if kind == "zip":
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as zipped:
            for name, data in members.items():
                zipped.writestr(name, data)
        return out.getvalue()
    with tarfile.open(fileobj=out, mode=f"w:{kind}") as tar:
        for name, data in members.items():
            (member := tarfile.TarInfo(name)).size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return out.getvalue()


def _to_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def article(pmid, paragraph):
    identifier = f'<article-id pub-id-type="pmid">{pmid}</article-id>'
    return (
        '<article xmlns:mml="http://www.w3.org/1998/Math/MathML">'
        f"<front><article-meta>{identifier}</article-meta></front>"
        f"<body><p>{paragraph}</p></body></article>"
    )


def citation(pmid, title, version=1):
    return (
        f'<MedlineCitation><PMID Version="{version}">{pmid}</PMID>'
        f"<Article><ArticleTitle>{title}</ArticleTitle></Article></MedlineCitation>"
    )


def pubmed(*citations, deleted=()):
    records = "".join(f"<PubmedArticle>{own}</PubmedArticle>\n" for own in citations)
    pmids = "".join(f"<PMID>{pmid}</PMID>" for pmid in deleted)
    deletions = f"<DeleteCitation>{pmids}</DeleteCitation>" if deleted else ""
    return f"<PubmedArticleSet>\n{records}{deletions}</PubmedArticleSet>"


def bioc(*own, **fields):
    """One document. A passage is its offset, its text, and the offset and words of each mention."""
    listed = [
        {
            "offset": offset,
            "text": text,
            "annotations": [
                {
                    "infons": {"type": "Part", "identifier": f"X:{words}"},
                    "text": words,
                    "locations": [{"offset": start, "length": len(words)}],
                }
                for start, words in mentions
            ],
        }
        for offset, text, *mentions in own
    ]
    return {"documents": [{"id": "7", "passages": listed, **fields}]}
