"""A saved file that is cut short or has a byte changed is named, and never gives other results."""

import shutil
import warnings
from pathlib import Path

import pytest
import spacy
import toy
from files import run
from released import SAVED

from spacy_parallel_cr import InputError
from spacy_parallel_cr.components.loading import BUNDLED
from spacy_parallel_cr.io.checksums import find_changed
from spacy_parallel_cr.ontology.compiler import load_lexicon

TEXT = " ".join(toy.TEXTS)


def cut(data):
    return data[: len(data) // 2]


def change(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def annotate(folder):
    return run("annotate", "--model", folder, "--text", TEXT, "--to", "jsonl")


def damage_each(folder, damage):
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        whole = file.read_bytes()
        file.write_bytes(damage(whole))
        yield file
        file.write_bytes(whole)


@pytest.fixture
def saved(trained_folder, tmp_path):
    nlp = spacy.load(trained_folder)
    nlp.add_pipe("concept_context")
    nlp.to_disk(tmp_path / "saved")
    return tmp_path / "saved"


@pytest.mark.parametrize("damage", [cut, change])
def test_every_file_is_named(saved, damage):
    expected = annotate(saved)
    assert (expected.exit_code, expected.stderr) == (0, "")
    for file in damage_each(saved, damage):
        result = annotate(saved)
        assert str(file) in result.stderr
        assert (result.exit_code, result.stdout) in [(2, ""), (0, expected.stdout)], file


def test_spacy_load_names_a_components_file_and_an_edited_config(saved):
    for file in damage_each(saved / "id_tagger", change):
        with pytest.raises(InputError, match=f"id_tagger.{file.name}"):
            spacy.load(saved)
    config = saved / "config.cfg"
    config.write_text(config.read_text("utf-8").replace("spans-first", "ids-first"), "utf-8")
    with pytest.raises(InputError, match="config.cfg is damaged.*edited it, delete"):
        spacy.load(saved)
    (saved / "checksums.json").unlink()
    assert spacy.load(saved).get_pipe("harmoniser").strategy == "ids-first"


def test_a_missing_file_is_named(saved):
    (saved / "span_tagger" / "model").unlink()
    assert "model is missing" in annotate(saved).stderr


@pytest.mark.parametrize("damage", [cut, lambda data: b"\xc1" * len(data)], ids=["cut", "garbled"])
def test_a_pipeline_without_checksums_gets_a_message(tmp_path, damage):
    folder = Path(shutil.copytree(SAVED / "trained", tmp_path / "released"))
    for file in damage_each(folder, damage):
        result = annotate(folder)
        assert result.exit_code == 2 and str(file) in result.stderr, (file, result.stderr)


def test_the_bundle_has_its_checksums():
    folders = [path.parent for path in BUNDLED.rglob("checksums.json")]
    assert len(folders) == 6 and not any(map(find_changed, folders))


def test_a_lexicon_has_a_checksum_of_its_own(toy_ontologies, tmp_path, monkeypatch):
    monkeypatch.setenv("PARALLEL_CR_CACHE", str(tmp_path))
    whole = load_lexicon("ORGAN", toy_ontologies["ORGAN"]).to_bytes()
    [entry] = tmp_path.iterdir()
    entry.write_bytes(whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:])
    with pytest.raises(InputError, match=f"{entry.name}: damaged.*checksum"):
        load_lexicon("ORGAN", entry)
    # In the cache, it is compiled again.
    assert load_lexicon("ORGAN", toy_ontologies["ORGAN"]).to_bytes() == whole


def test_a_loaded_pipeline_holds_none_of_its_files_and_can_be_saved_over(saved):
    nlp = spacy.load(saved)
    maps = Path("/proc/self/maps")
    assert not maps.exists() or str(saved) not in maps.read_text()
    nlp.meta["name"] = "again"
    nlp("New words, for the vocabulary.")
    nlp.to_disk(saved)
    with warnings.catch_warnings(action="error"):
        assert spacy.load(saved).meta["name"] == "again"
