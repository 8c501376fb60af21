import io
import random
import tarfile
from itertools import islice, pairwise

import pytest
import toy
from spacy.vocab import Vocab

from spacy_parallel_cr import InputError, Mention, get_mentions
from spacy_parallel_cr.corpora import examples
from spacy_parallel_cr.corpora.craft import Craft
from spacy_parallel_cr.io import docbin
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.formats.knowtator import read_knowtator
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.text.tokenizer import Tokenizer

KNOWTATOR_1 = """<?xml version="1.0" encoding="UTF-8"?>
<annotations textSource="a.txt">
  <annotation>
    <mention id="m1"/>
    <span start="15" end="20"/>
    <span start="0" end="2"/>
  </annotation>
  <annotation><mention id="m2"/></annotation>
  <classMention id="m1"><mentionClass id="CELL:1">stem cell</mentionClass></classMention>
</annotations>
"""
KNOWTATOR_2 = """<knowtator-project><document id="a">
  <annotation id="m1">
    <class id="http://purl.obolibrary.org/obo/CELL_1" label="'stem cell'"/>
    <span start="0" end="2">ES</span>
    <span start="15" end="20">cells</span>
  </annotation>
</document></knowtator-project>
"""


def read_xml(folder, content):
    (folder / "a.xml").write_text(content, encoding="utf-8")
    return read_knowtator(folder / "a.xml", "CELL")


@pytest.mark.parametrize(
    "content",
    [KNOWTATOR_1, KNOWTATOR_2, KNOWTATOR_1.replace(">stem cell<", ">\n  stem cell\n<")],
    ids=["version 1", "version 2", "indented"],
)
def test_reads_knowtator(tmp_path, content):
    assert read_xml(tmp_path, content) == [
        Mention(((0, 2), (15, 20)), "CELL", "CELL:1", "stem cell")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (KNOWTATOR_1[:-20], "a.xml: cannot be read as XML"),
        ("<collection/>", "a.xml: not a Knowtator file"),
        (KNOWTATOR_1.replace('end="20"', 'end="12"'), "a.xml, line 3: a span needs"),
        (KNOWTATOR_1.replace('start="15"', ""), "a.xml, line 3: a span needs"),
        (KNOWTATOR_1.replace('<mention id="m1"/>', ""), "a.xml, line 3: .* no class"),
    ],
    ids=["cut", "other XML", "backwards", "no start", "no class"],
)
def test_bad_knowtator_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_xml(tmp_path, content)


def test_paragraphs_keep_their_mentions_whole():
    text, mentions = toy.parse("A [retina|ORGAN:1].\n\nThe [optic\nnerve|ORGAN:2].\nEnd.\n")
    parts = list(examples.split_paragraphs(Document("a", text, mentions, ["ORGAN"])))
    assert [(p.text, [p.text[m.start : m.end] for m in p.mentions], p.sets) for p in parts] == [
        ("A retina.\n\n", ["retina"], ["ORGAN"]),
        ("The optic\nnerve.\n", ["optic\nnerve"], ["ORGAN"]),
        ("End.\n", [], ["ORGAN"]),
    ]


def test_folds_divide_the_corpus(tmp_path):
    nlp, path = toy.blank(), tmp_path / "gold.spacy"
    docbin.write_docs((example.reference for example in toy.make_examples(nlp)), path)

    def texts(fold, held_out):
        read = examples.make_corpus_reader(path, fold=fold, n_folds=3, held_out=held_out)
        return [example.text for example in read(nlp)]

    assert sorted(text for fold in range(3) for text in texts(fold, True)) == sorted(toy.TEXTS)
    assert sorted(texts(1, True) + texts(1, False)) == sorted(toy.TEXTS)


@pytest.mark.parametrize("name", ["absent.spacy", "text.spacy"])
def test_a_bad_docbin_is_named(tmp_path, name):
    (tmp_path / "text.spacy").write_bytes(b"retina")
    with pytest.raises(InputError, match=f"{name}: cannot be read as a DocBin"):
        docbin.read_documents(tmp_path / name)


@pytest.fixture
def release(repository, tmp_path):
    return Craft(tmp_path / "craft", repository / "assets" / "craft.yml")


def make_archive(text):
    """A well-formed archive whose splits list no article."""
    files = {f"ids/craft-ids-{part}.txt": b"" for part in ("train", "dev", "test")}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, content in {**files, "txt/1.txt": text}.items():
            member = tarfile.TarInfo(f"CRAFT/articles/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def test_a_missing_archive_says_how_to_get_it(release, tmp_path):
    with pytest.raises(InputError, match="spacy project assets"):
        release.unpack(tmp_path)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data,
        lambda data: data[: len(data) // 2],
        lambda data: data[:50_000] + b"\xff" * 100_000,
        lambda data: b"<html>Not found</html>",
    ],
    ids=["other contents", "cut", "corrupt", "no archive"],
)
def test_a_wrong_archive_is_refused_and_leaves_nothing(release, tmp_path, damage):
    archive = tmp_path / f"CRAFT-{release.manifest['version']}.tar.gz"
    archive.write_bytes(damage(make_archive(random.Random(0).randbytes(200_000))))
    with pytest.raises(InputError, match="is not CRAFT.*fetch it again"):
        release.unpack(tmp_path)
    assert not release.root.exists()


def test_the_official_splits(craft):
    train, test = set(craft.article_ids("train")), set(craft.article_ids("test"))
    assert (len(train), len(test), train & test) == (67, 30, set())


def test_gold_survives_docbin_unsimplified(craft, tmp_path):
    documents = list(islice(craft.read("train"), 4))
    docs = [docbin.to_doc(document, Tokenizer(Vocab())) for document in documents]
    docbin.write_docs(docs, tmp_path / "gold.spacy")
    assert docbin.read_documents(tmp_path / "gold.spacy") == documents
    assert {len(document.sets) for document in documents} == {21}
    gold = [pair for doc in docs for pair in zip(get_mentions(doc), doc.spans["concepts"])]
    cells = [mention for mention, _ in gold if mention.set == "CL"]
    assert any(len(mention.fragments) > 1 for mention, _ in gold)
    assert any(mention.start > span.start_char for mention, span in gold)
    assert any(first.start <= second.start < first.end for first, second in pairwise(cells))
    assert any(mention.id.startswith("MONDO:") for mention, _ in gold)


def test_every_ontology_of_the_data_folder_loads(craft, data_folder):
    own = sorted(craft.root.rglob("*.obo.zip"))
    assert len(own) >= 10
    for path in [*own, *sorted(data_folder.glob("ontologies/*.obo.gz"))]:
        live = [term for term in read_ontology(path).terms.values() if not term.obsolete]
        assert sum(bool(term.name) for term in live) > len(live) / 2, path.name
