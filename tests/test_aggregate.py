"""Manifests, archives, splits and output, on corpora of our own."""

import io
import json
import tarfile
import zipfile

import pytest
import srsly
from hypothesis import given
from hypothesis import strategies as st

from spacy_parallel_cr.corpora.aggregate import (
    MANIFEST,
    read_aggregate,
    write_aggregate,
    write_bundled,
)
from spacy_parallel_cr.corpora.manifest import read_manifest
from spacy_parallel_cr.corpora.splits import draw_split, list_articles
from spacy_parallel_cr.errors import InputError
from spacy_parallel_cr.io.archives import open_files
from spacy_parallel_cr.io.atomic import write_file
from spacy_parallel_cr.io.docbin import read_documents, render_docbin
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.mentions import Mention

TEXT = "Shh binds heparin."
SPANS = "T1\tgene 0 3\tShh\nT2\tdrug 10 17\theparin\nT3\tevent 4 9\tbinds\n"
OWN = {"path": "own", "format": "brat", "files": "*.ann"}
SPLIT = {"path": "own", "format": "brat", "train": "train/*", "test": "test/*"}


def render_brat(names, spans=SPANS):
    return {f"{n}{end}": data for n in names for end, data in ((".txt", TEXT), (".ann", spans))}


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(data, "utf-8")


def write_archive(path, files):
    path.parent.mkdir(exist_ok=True)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, data in files.items():
                zipped.writestr(name, data)
        return
    with tarfile.open(path, "w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data.encode()))
        link = tarfile.TarInfo("top/link.ann")
        link.type, link.linkname = tarfile.SYMTYPE, "../../outside.ann"
        tar.addfile(link)


@pytest.fixture
def messages():
    return []


@pytest.fixture
def read(tmp_path, messages):
    write_folder(tmp_path / "own", render_brat(range(10)))

    def read(corpora, names=None, **top):
        srsly.write_yaml(tmp_path / "own.yml", json.loads(json.dumps({"corpora": corpora, **top})))
        return read_aggregate(tmp_path / "own.yml", tmp_path, names=names, warn=messages.append)

    return read


def list_ids(documents):
    return [document.id for document in documents]


def test_labels_map_to_classes(read, messages):
    labels = {"gene": "GeneProtein", "drug": ["Drug", "Chemical"], "gen": "GeneProtein"}
    [corpus] = read({"own": OWN | {"labels": labels}})
    assert corpus.classes == corpus.study == ["Chemical", "Drug", "GeneProtein"]
    assert (len(corpus.train), len(corpus.test)) == (8, 2)
    assert corpus.test[0].sets == corpus.classes
    assert corpus.test[0].mentions == [
        Mention(((0, 3),), "GeneProtein"),
        Mention(((10, 17),), "Chemical"),
        Mention(((10, 17),), "Drug"),
    ]
    assert "no mention has the label 'gen'" in messages[0]


def test_labels_are_the_classes_by_default(read):
    assert read({"own": OWN})[0].classes == ["drug", "event", "gene"]
    [corpus] = read({"own": OWN | {"labels": {"*": "Thing", "event": []}, "study": []}})
    assert ([m.set for m in corpus.test[0].mentions], corpus.study) == (["Thing"] * 2, [])


def test_offsets_are_repaired_or_reported(read, messages, tmp_path):
    spans = "T1\tgene 0 2\tShh\nT2\tgene 1 3\tShh\nT3\tgene 90 92\tIhh\n"
    write_folder(tmp_path / "bad", render_brat("ab", spans))
    [corpus] = read({"bad": OWN | {"path": "bad", "inclusive_ends": True}})
    assert corpus.train[0].mentions == [Mention(((0, 3),), "gene")]
    assert corpus.report.repaired[0] == "a: gene 'Shh' at 1-4 ('hh ') is now at 0-3 ('Shh')"
    assert (len(corpus.report.unrepaired), corpus.report.duplicates) == (2, 2)
    assert "left out 2 mention(s)" in messages[0] and "a: gene 'Ihh' at 90-93" in messages[0]


def test_a_corpus_without_mentions_is_refused(read, tmp_path):
    write_folder(tmp_path / "bare", render_brat("ab", ""))
    with pytest.raises(InputError, match="corpus bare: its files have no mentions"):
        read({"bare": OWN | {"path": "bare", "labels": {"*": "Thing"}}})


@given(st.lists(st.integers(0, 40), min_size=1), st.integers(0, 9), st.randoms())
def test_a_drawn_split_parts_articles_in_any_order(articles, seed, random):
    documents = [Document(str(i), meta={"article": str(a)}) for i, a in enumerate(articles)]
    train, test = draw_split(documents, seed)
    assert sorted(list_ids(train + test)) == sorted(list_ids(documents))
    assert list_articles(train).isdisjoint(list_articles(test))
    assert abs(len(list_articles(test)) - len(set(articles)) / 5) < 1
    random.shuffle(documents)
    assert list_articles(draw_split(documents, seed)[1]) == list_articles(test)


def test_the_seed_changes_the_split(read):
    assert len({tuple(list_ids(read({"own": OWN}, seed=s)[0].test)) for s in range(4)}) > 1


def test_an_article_in_both_official_splits_is_only_tested_on(read, messages, tmp_path):
    files = render_brat(["train/1_a", "train/2_a", "train/3_a", "test/4_b"])
    write_folder(tmp_path / "own", files | {"ids.txt": "1 91\n3 93\n4 91\n"})
    articles = {"kind": "PMID", "pattern": r"^\d+", "map": "ids.txt"}
    [corpus] = read({"own": SPLIT | {"articles": articles}}, held_out={"PMID": [93]})
    assert (list_articles(corpus.train), list_articles(corpus.test)) == ({"PMID:2"}, {"PMID:91"})
    assert corpus.report.withheld == {"1_a": 3, "3_a": 3}
    assert "such as PMID:91, are in both splits" in messages[0]


def test_an_article_that_another_corpus_tests_on_must_be_held_out(read, tmp_path):
    write_folder(tmp_path / "a", render_brat(["train/1", "train/2", "test/3"]))
    write_folder(tmp_path / "b", render_brat(["train/4", "test/2"]))
    local = {name: SPLIT | {"path": name} for name in "ab"}
    assert list_ids(read(local)[0].train) == ["1", "2"]
    public = {name: entry | {"articles": {"kind": "PMID"}} for name, entry in local.items()}
    with pytest.raises(InputError, match="a trains on .* 'held_out': PMID:2"):
        read(public)
    both = read(public, held_out={"PMID": 2})
    assert (list_ids(both[0].train), list_ids(both[1].test)) == (["1"], ["2"])
    assert read(public, ["a"], held_out={"PMID": 2}) == both[:1]


@pytest.mark.parametrize("name", ["own.tar.gz", "repository.tar.gz", "repository.zip"])
def test_an_archive_gives_what_a_folder_gives(name, read, tmp_path):
    files = render_brat(f"top/some data/{number}" for number in range(10))
    write_archive(tmp_path / "corpora" / name, files | {"top/some data/._0.ann": "\0"})
    assert read({"own": OWN | {"path": "", "download": name}}) == read({"own": OWN})


@pytest.mark.parametrize("name", ["a.tar.gz", "a.zip"])
def test_an_archive_is_unpacked_inside_its_folder(name, tmp_path):
    names = ["top/1.ann", "top/../../2.ann", str(tmp_path / "3.ann"), "other/4.txt"]
    write_archive(tmp_path / name, dict.fromkeys(names, ""))
    with open_files(tmp_path / name, ["*.ann"]) as files:
        assert [file.name for file in files] == ["1.ann"]
    assert list(tmp_path.iterdir()) == [tmp_path / name] and not files[0].exists()


@pytest.mark.parametrize("name", ["a.tar.gz", "a.zip"])
def test_faults_in_an_archive_name_it(name, read, tmp_path):
    write_archive(tmp_path / name, render_brat(["top/1"], "gene"))
    with pytest.raises(InputError, match=f"{name}/top/1.ann, line 1: expected"):
        read({"own": OWN | {"path": name}})
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:60])
    with pytest.raises(InputError, match=f"{name} cannot be unpacked"):
        read({"own": OWN | {"path": name}})


def test_a_missing_corpus_is_skipped_unless_it_is_bundled(tmp_path, messages):
    assert read_aggregate(MANIFEST, tmp_path, names=["ddi"], warn=messages.append) == []
    assert "ddi is not in" in messages[0] and "assets --extra" in messages[0]
    with pytest.raises(InputError, match="seth is not in .*`spacy project assets`.*PARALLEL_CR"):
        read_aggregate(MANIFEST, tmp_path, names=["seth"])
    with pytest.raises(InputError, match="no corpus 'set'. Choose from aimed"):
        read_aggregate(MANIFEST, tmp_path, names=["set"])


@pytest.mark.parametrize(
    "change, message",
    [
        ({"lables": {}}, "unknown key 'lables'"),
        ({"format": "text"}, "format text: choose from"),
        ({"bundle": "no"}, "'bundle' takes true or false"),
        ({"labels": ["gene"]}, "'labels' takes keys with values"),
        ({"labels": {"gene": None}}, "'gene' takes a name"),
        ({"study": "Gene"}, "'study' has Gene"),
        ({"train": "*.ann"}, "either 'train' and 'test'"),
        ({"files": []}, "either 'train' and 'test'"),
        ({"files": "/own/*.ann"}, "must be the end of a path"),
        ({"files": "*.xml"}, r"no file in .* matches \*.xml"),
        ({"files": "1.ann"}, "no article is left for training"),
        ({"path": "nowhere"}, "nowhere does not exist"),
        ({"format": "brat-table"}, "need 'annotations'"),
        ({"articles": {"pattern": "("}}, "no regular expression"),
        ({"articles": {"map_line": "(.*)"}}, "needs the groups"),
    ],
)
def test_a_bad_entry_is_named(change, message, read):
    with pytest.raises(InputError, match=f"own.yml, corpus own.*{message}"):
        read({"own": OWN | change})


@pytest.mark.parametrize(
    "text, message",
    [
        (None, "cannot be read"),
        ("", "expected keys"),
        ("corpora: {}", "at least one corpus"),
        ("corpora:\n  a: [", "line 2"),
        ("corpora:\n  a: {}\n  a: {}", "duplicate"),
        ("corpora:\n  a:", "corpus a: expected keys"),
        ("corpora:\n  ../a: {format: brat, files: x}", "a name takes only"),
    ],
)
def test_a_bad_manifest_is_named(text, message, tmp_path):
    if text is not None:
        (tmp_path / "own.yml").write_text(text)
    with pytest.raises(InputError, match=f"own.yml.*{message}"):
        read_manifest(tmp_path / "own.yml")


@pytest.mark.parametrize("format_name, suffix", [("docbin", "spacy"), ("bioc", "bioc.xml")])
def test_what_is_written_is_a_corpus_again(format_name, suffix, read, tmp_path):
    [corpus] = read({"own": OWN})
    write_aggregate([corpus], tmp_path / "out")
    entry = {split: f"{split}.{suffix}" for split in ("train", "test")}
    [again] = read({"own": entry | {"path": "out/own", "format": format_name}})
    assert (again.train, again.test) == (corpus.train, corpus.test)
    report = srsly.read_json(tmp_path / "out" / "report.json")["own"]
    assert (report["test"]["mentions"]["gene"], report["source"]["labels"]["gene"]) == (2, 10)


def test_only_bundled_training_documents_and_classes_are_merged(read, tmp_path):
    bundled = OWN | {"labels": {"gene": "GeneProtein", "drug": "Drug"}, "bundle": True}
    corpora = read({"a": bundled, "b": OWN})
    write_bundled(corpora, tmp_path / "classes.spacy")
    documents = read_documents(tmp_path / "classes.spacy")
    assert list_ids(documents) == list_ids(corpora[0].train)
    assert documents[0].sets == [m.set for m in documents[0].mentions] == ["GeneProtein"]


def test_the_project_fetches_what_the_manifest_needs(repository):
    entries = read_manifest(MANIFEST).entries
    assets = srsly.read_yaml(repository / "project.yml")["assets"]
    needed = {entry.download for entry in entries if entry.bundle}
    linked = srsly.read_yaml(repository / "assets" / "linked.yml")["corpora"].values()
    needed |= {entry["download"] for entry in linked}
    assert {
        (asset["dest"], asset["url"], asset.get("extra", False))
        for asset in assets
        if "/corpora/" in asset["dest"]
    } == {
        (f"assets/downloads/corpora/{e.download}", e.url, e.download not in needed) for e in entries
    }
    assert not any(asset["url"].startswith("https://github.com") for asset in assets)
    assert all(entry.credit and entry.license and entry.home for entry in entries)


def test_a_text_on_both_sides_is_named(read, messages, tmp_path):
    write_folder(tmp_path / "own", {f"{n}.txt": TEXT * 20 for n in range(10)})
    read({"own": OWN})
    assert "own trains on 8 text(s)" in messages[0]


def test_kinds_of_article_agree_in_any_case(read, messages):
    [corpus] = read({"own": OWN | {"articles": {"kind": "pmid"}}}, held_out={"Pmid": [*range(5)]})
    assert corpus.train and set(list_ids(corpus.train)) <= set("56789") and not messages


@pytest.mark.parametrize(
    ("entry", "top", "message"),
    [
        ({}, {"held_out": {"PMID": [1]}}, "no corpus has such articles"),
        ({"articles": {"kind": "PMID", "pattern": "x"}}, {}, "matches the 'pattern'"),
        ({"files": ["*.ann", "devel/*.ann"]}, {}, "matches devel/*.ann"),
        ({"labels": {"gene": "G", "Drug": "D"}}, {}, "'drug' only in another case"),
    ],
)
def test_a_setting_without_effect_is_named(read, messages, entry, top, message):
    read({"own": OWN | entry}, **top)
    assert any(message in warning for warning in messages)


def test_a_document_keeps_to_the_classes_that_it_is_annotated_for(read, tmp_path):
    sets = [["gene"], ["gene", "drug"]] * 3
    documents = [
        Document(str(n), TEXT, [Mention(((0, 3),), "gene")], s) for n, s in enumerate(sets)
    ]
    write_file(render_docbin(documents), tmp_path / "own" / "all.spacy")
    entry = {"format": "docbin", "files": "*.SPACY", "labels": {"gene": "G", "drug": "D"}}
    [corpus] = read({"own": OWN | entry})
    by_id = sorted(corpus.train + corpus.test, key=lambda document: document.id)
    assert [document.sets for document in by_id] == [["G"], ["D", "G"]] * 3


def test_offsets_that_were_counted_for_other_line_ends_still_fit(read, messages, tmp_path):
    for n in range(10):
        (tmp_path / "own" / f"{n}.txt").write_bytes(b"Shh\r\n" * 20)
        (tmp_path / "own" / f"{n}.ann").write_text("T1\tgene 64 67\tShh\n")
    [corpus] = read({"own": OWN})
    assert corpus.train[0].text == "Shh\n" * 20 and not messages
    assert corpus.train[0].mentions == [Mention(((64, 67),), "gene")]
