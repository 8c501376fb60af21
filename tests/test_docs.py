"""Each page's `python` and `bash` examples run in order, in a folder of their own.

Blocks marked `sh` install, download or train for minutes, and are not run here. Nor are those
marked `py`, which need a downloaded model.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The module that a page's examples need, and its extra.
EXTRAS = {"scispacy.md": ("scispacy", "scispacy")}


def read_examples(page):
    return re.findall(r"^```(python|bash)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [*filter(read_examples, PAGES)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if page.name in EXTRAS:
        module, extra = EXTRAS[page.name]
        pytest.importorskip(module, reason=f"{page.name} needs the extra `{extra}`")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    namespace = {}
    for language, code in read_examples(page):
        if language == "python":
            exec(code, namespace)
        else:
            result = subprocess.run(["bash", "-eo", "pipefail", "-c", code], capture_output=True)
            assert result.returncode == 0, (code, result.stderr.decode())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_files_resolve(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
