"""Each page's `python` and `bash` examples run in order, in a folder of their own.

A `text` block straight after an example is what that example must print.

Blocks marked `sh` install, download or train for minutes, and are not run here. Nor are those
marked `py`, which need a downloaded model.
"""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from spacy_parallel_cr.linking.features.context import CONTEXT_FEATURES
from spacy_parallel_cr.linking.features.encoding import FEATURES
from spacy_parallel_cr.linking.routes import ROUTES

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/**/*.md"))]
# The module that a page's examples need, and its extra.
EXTRAS = {"scispacy.md": ("scispacy", "scispacy")}
EXAMPLE = re.compile(r"^```(python|bash)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.M | re.S)


def name_page(page):
    return page.relative_to(ROOT).as_posix()


def read_examples(page):
    return EXAMPLE.findall(page.read_text("utf-8"))


def read_prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def read_anchors(page):
    """The anchors that GitHub gives to a page's headings. It numbers the repeated ones."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in counts.items() for n in range(count)}


def find_broken_links(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", read_prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in read_anchors(target)):
            broken.append(link)
    return broken


def run_bash(code):
    result = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
    assert result.returncode == 0, (code, result.stderr.decode())
    return result.stdout.decode()


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("page", [*filter(read_examples, PAGES)], ids=name_page)
def test_examples_run(page, capsys):
    if page.name in EXTRAS:
        module, extra = EXTRAS[page.name]
        pytest.importorskip(module, reason=f"{page.name} needs the extra `{extra}`")
    namespace = {}
    for language, code, shown in read_examples(page):
        if language == "python":
            exec(code, namespace)
            printed = capsys.readouterr().out
        else:
            printed = run_bash(code)
        if shown:
            assert printed == shown, code


@pytest.mark.usefixtures("workplace")
def test_the_readme_shows_what_its_command_prints():
    text = README.read_text("utf-8")
    command = re.search(r"^python3 -m venv .*/(parallel-cr annotate .*)", text, re.M)[1]
    shown = re.search(r"^```text\n(.*?)^```", text, re.M | re.S)[1]
    assert run_bash(command) == shown


@pytest.mark.parametrize("page", PAGES, ids=name_page)
def test_links_resolve(page):
    assert find_broken_links(page) == []


def test_missing_files_and_anchors_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# CRAFT's `id_tagger`\n## Twice\n## Twice\n```sh\n# comment\n```\n"
        "[a](#crafts-id_tagger) [b](page.md#twice-1) [c](#comment) [d](page.md#no) [e](no.md)\n"
    )
    assert find_broken_links(page) == ["#comment", "page.md#no", "no.md"]


def test_the_architecture_page_explains_every_route_and_feature():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|[^|]+", page, re.M)))
    assert {*ROUTES, *FEATURES, *CONTEXT_FEATURES} - set(listed) == set()
