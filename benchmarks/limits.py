"""How quickly input past a limit is refused, with the command's memory capped at 1 GB.

python benchmarks/limits.py [GENE_INFO.gz]

A gene_info is repeated to the size of NCBI's for all species, which must be within the limits.
"""

import gzip
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import repeat
from pathlib import Path

from openpyxl import Workbook

from spacy_parallel_cr.evaluation.tables import markdown_table
from spacy_parallel_cr.ontology.packed import open_packed

MEMORY_CAP = 10**9
MEBIBYTE = 1 << 20
ALL_GENES_SIZE = 10 << 30
PROGRAM = "from spacy_parallel_cr.cli.main import main; main()"


def write(path: Path, chunks: Iterable[bytes]) -> Path:
    with gzip.open(path, "wb") if path.suffix == ".gz" else path.open("wb") as file:
        file.writelines(chunks)
    return path


def write_zip(path: Path, members: dict[str, Iterable[bytes]]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, chunks in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.writelines(chunks)
    return path


def write_workbook(path: Path) -> Path:
    Workbook().save(empty := BytesIO())
    with zipfile.ZipFile(empty) as archive:
        members = {name: [archive.read(name)] for name in archive.namelist()}
    row = b'<row><c t="inlineStr"><is><t>text</t></is></c></row>'
    return write_zip(path, members | {"xl/worksheets/sheet1.xml": repeat(row * 20_000, 1_000)})


def make_cases(folder: Path) -> Iterator[tuple[str, list[str]]]:
    def as_ontology(path: Path) -> list[str]:
        return ["--text", "retina", "--ontology", f"X={path}"]

    line = [b"[Term]\nid: X:1\nname: ", *repeat(b"a" * MEBIBYTE, 200)]
    yield "An ontology line of 200 MiB", as_ontology(write(folder / "line.obo", line))
    terms = repeat(b"[Term]\nid: X:1\nname: a\n" * 45_000, 1_000)
    yield "An ontology that unpacks to 1 GB", as_ontology(write(folder / "terms.obo.gz", terms))
    with (folder / "sparse.obo").open("wb") as file:
        file.truncate(40 << 30)
    yield "An ontology of 40 GiB", as_ontology(folder / "sparse.obo")
    (member := tarfile.TarInfo("figure.tif")).size = 1_000 * MEBIBYTE
    tar = [member.tobuf(), *repeat(bytes(MEBIBYTE), 1_001)]
    yield "A .tar.gz that unpacks to 1 GB", [str(write(folder / "zeros.tar.gz", tar))]
    spaces = {"a.txt": repeat(b" " * MEBIBYTE, 1_000)}
    yield "A zip file that unpacks to 1 GB", [str(write_zip(folder / "spaces.zip", spaces))]
    many = {f"{number:0200}.txt": [] for number in range(150_000)}
    yield "A zip file with an index of 35 MiB", [str(write_zip(folder / "many.zip", many))]
    yield "A workbook that unpacks to 1 GB", [str(write_workbook(folder / "rows.xlsx"))]


def refuse(arguments: list[str]) -> tuple[float, str]:
    started = time.perf_counter()
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM, "annotate", *arguments],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    if result.returncode not in (1, 2) or not result.stderr.startswith("Error: "):
        sys.exit(f"{arguments} was not refused:\n{result.stderr}")
    return time.perf_counter() - started, result.stderr.strip()


def accept(gene_info: Path, folder: Path) -> list[str]:
    packed = gene_info.read_bytes()
    with (path := folder / "all.gene_info.gz").open("wb") as file:
        file.writelines(repeat(packed, ALL_GENES_SIZE // len(gzip.decompress(packed)) + 1))
    started = time.perf_counter()
    with open_packed(path, "ontology"):
        return ["A gene_info of 10 GiB", f"{time.perf_counter() - started:.1f} s", "Accepted"]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in make_cases(Path(folder)):
            seconds, message = refuse(arguments)
            rows.append([name, f"{seconds:.1f} s", message.replace(f"{folder}/", "")[:80]])
        rows += [accept(Path(name), Path(folder)) for name in sys.argv[1:]]
    print(markdown_table(["Input", "Decided after", "Message"], rows))


if __name__ == "__main__":
    main()
