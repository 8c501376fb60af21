import csv
import json
import subprocess
import sys

import pytest
import toy
from PIL import Image
from typer.testing import CliRunner

from spacy_parallel_cr import Mention
from spacy_parallel_cr.cli.main import app

FIXED = ["spans-first", "ids-first", "spans-only", "ids-only", "mutual", "override"]
PAPER_SETS = {"CHEBI", "CL", "GO_BP", "GO_CC", "GO_MF", "MOP", "NCBITaxon", "PR", "SO", "UBERON"}
GOLD = [
    "The [optic nerve|ORGAN:9] leaves the [retina|ORGAN:1] early.",
    "No [hepatic|ORGAN:3] cell had [Pax6|GENE:1]-positive nuclei.",
]


def describe(number, text, mentions):
    concepts = [
        {"start": m.start, "end": m.end, "set": m.set, "id": m.id, "fragments": m.fragments}
        for m in mentions
    ]
    return json.dumps({"id": str(number), "text": text, "concepts": concepts}) + "\n"


def write_documents(path, documents):
    documents = (toy.parse(d) if isinstance(d, str) else d for d in documents)
    path.write_text("".join(describe(n, *d) for n, d in enumerate(documents)), "utf-8")
    return path


def read_table(path, *keys):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {tuple(row[key] for key in keys): row for row in rows} if keys else rows


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def study(out):
    def run(command, *arguments, status=0, stdin=None):
        call = ["study", command, "--output", *map(str, [out, *arguments])]
        result = CliRunner().invoke(app, call, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


def test_each_simplification_loses_what_one_label_a_token_cannot_hold(study, out, tmp_path):
    gapped, whole = Mention(((0, 2), (15, 20)), "A", "A:1"), Mention(((7, 20),), "A", "A:2")
    documents = [("ES and somatic cells", [gapped, whole]), "[Apc|B:1]CKO mice", ""]
    result = study("simplification", write_documents(tmp_path / "gold.jsonl", documents))
    rows = read_table(out / "simplification.tsv", "set", "tokens", "unification", "unnesting")
    scores = {key: float(row["f1"]) for key, row in rows.items()}
    assert {key[2:]: f1 for key, f1 in scores.items() if key[:2] == ("A", "ours")} == pytest.approx(
        {
            ("first-span", "keep-longer"): (1 + 2 / 7) / 2,
            ("first-span", "keep-shorter"): (1 + 2 / 7) / 2,
            ("full-span", "keep-longer"): 2 * (7 / 20) / 3,
            ("full-span", "keep-shorter"): 2 / 3,
            ("last-span", "keep-longer"): 2 / 3,
            ("last-span", "keep-shorter"): 2 * (5 / 7) / 3,
        },
        abs=1e-5,
    )
    assert scores["B", "ours", "first-span", "keep-longer"] == 1
    assert scores["B", "alphanumeric", "first-span", "keep-longer"] == 0.5
    assert "0.6429" in result.stdout
    assert "paper" not in result.stdout


def test_an_ontology_forms_a_set_of_the_mentions_that_it_covers(study, out, tmp_path):
    mentions = [Mention(((0, 5),), "Anatomy", "3"), Mention(((6, 11),), "Other", "X:1")]
    gold = write_documents(tmp_path / "gold.jsonl", [("liver cells", mentions)])
    ontology = toy.write_obo(tmp_path / "organs.obo", toy.NAMES["ORGAN"])
    study("simplification", gold, "--ontology", f"ORGAN={ontology}", "--sets", "ORGAN")
    assert read_table(out / "simplification.tsv", "set", "gold").keys() == {("ORGAN", "1")}


def test_strategies_are_scored_as_annotate_and_evaluate_would(study, out, tmp_path, trained_folder):
    gold = write_documents(tmp_path / "gold.jsonl", GOLD)
    study("strategies", gold, "--model", trained_folder)
    scores = json.loads((out / "strategies.json").read_text())
    rows = read_table(out / "strategies.tsv", "set", "strategy")
    assert list(scores) == [*FIXED, "best-fixed", "learned"]
    for strategy in ("spans-only", "ids-only"):
        predicted = str(tmp_path / f"{strategy}.jsonl")
        options = ["--model", str(trained_folder), "--strategy", strategy, "--output", predicted]
        CliRunner().invoke(app, ["annotate", str(gold), *options])
        evaluated = CliRunner().invoke(app, ["evaluate", str(gold), predicted, "--json"])
        assert scores[strategy] == json.loads(evaluated.stdout)
        f1 = scores[strategy]["sets"]["ORGAN"]["f1"]
        assert float(rows["ORGAN", strategy]["f1"]) == pytest.approx(f1, abs=1e-5)
    assert scores["spans-only"]["f1"] < scores["ids-only"]["f1"]
    assert len(Image.open(out / "strategies.png").getcolors()) > len(FIXED)


def test_only_the_dictionary_finds_an_unseen_concept(study, out, tmp_path, trained_folder):
    gold = write_documents(tmp_path / "gold.jsonl", [*GOLD, GOLD[0]])
    train = write_documents(tmp_path / "train.jsonl", toy.CORPUS)
    names = toy.NAMES["ORGAN"] | {"ORGAN:2": "chiasm", "ORGAN:9": "optic nerve"}
    ontology = f"ORGAN={toy.write_obo(tmp_path / 'organs.obo', names)}"
    study("strategies", gold, "--model", trained_folder, "--train", train, "--ontology", ontology)
    rows = read_table(out / "strategies-unseen.tsv", "set", "strategy")
    columns = ["concepts", "mentions", "precision", "recall"]
    assert [rows["ORGAN", "spans-first"][key] for key in columns] == ["1", "2", "1", "1"]
    assert [rows["ORGAN", "ids-first"][key] for key in columns] == ["1", "2", "", "0"]
    assert [rows["GENE", "spans-first"][key] for key in columns] == ["0", "0", "", ""]

    study("best-strategies", out / "strategies.json")
    best = read_table(out / "best-strategies.tsv", "set")
    assert best["ORGAN",]["by_f1"] == "spans-first"

    study("strategies", gold, "--model", trained_folder)
    assert not (out / "strategies-unseen.tsv").exists()


def test_the_papers_figures_stand_beside_crafts_sets_alone(study, out, tmp_path):
    gold = write_documents(tmp_path / "gold.jsonl", ["A [neuron|CL:0000540] and a [cat|PET:1]."])
    result = study("strategies", gold, "--train", gold)
    assert "no set PET" in result.stderr
    rows = read_table(out / "strategies.tsv", "set", "strategy")
    assert {name for name, _ in rows} == {"CL"}
    assert (rows["CL", "learned"]["f1"], rows["CL", "best-fixed"]["paper_f1"]) == ("1", "0.7526")
    unseen = read_table(out / "strategies-unseen.tsv", "set", "strategy")
    assert unseen["CL", "spans-only"]["paper_recall"] == "0.2222"


def test_spans_alone_count_where_the_gold_has_no_ids(study, out, tmp_path):
    nlp = toy.blank()
    nlp.add_pipe("harmoniser")
    nlp.to_disk(tmp_path / "host")
    documents = [("A neuron and a xyzzy.", [Mention(((2, 8),), "CL"), Mention(((15, 20),), "CL")])]
    gold = write_documents(tmp_path / "gold.jsonl", documents)
    assert "only spans count" in study("strategies", gold, "--model", tmp_path / "host").stderr
    row = read_table(out / "strategies.tsv", "strategy")["learned",]
    assert (row["precision"], row["recall"]) == ("1", "0.5")


def make_cross_validation(**changes):
    """Scores in which every strategy ties, but for the changes."""
    sets = {
        strategy: {
            name: {"f1": 0.5, "ser": 0.5} | changes.get(strategy, {}) for name in ("PR", "X")
        }
        for strategy in [*FIXED, "learned"]
    }
    return json.dumps({"ablation": {strategy: {"sets": own} for strategy, own in sets.items()}})


def test_ser_and_f1_each_choose_among_the_fixed_strategies(study, out):
    better = {"f1": 0.6, "ser": 0.7}
    changes = {"spans-only": {"ser": 0.4}, "mutual": better, "override": better}
    study("best-strategies", "-", stdin=make_cross_validation(learned={"f1": 1}, **changes))
    assert [list(row.values()) for row in read_table(out / "best-strategies.tsv")] == [
        ["PR", "spans-only", "0.4", "mutual/override", "0.6", "spans-only", "spans-first"],
        ["X", "spans-only", "0.4", "mutual/override", "0.6", "", ""],
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"ablation":\n oops', "line 2 column 2"),
        ("[1]", "at spans-first > sets"),
        (make_cross_validation(mutual={"f1": "high"}), "at ablation > mutual > sets > PR > f1"),
    ],
    ids=["syntax", "layout", "value"],
)
def test_bad_scores_are_named_with_their_place(study, tmp_path, content, message):
    (tmp_path / "scores.json").write_text(content)
    result = study("best-strategies", tmp_path / "scores.json", status=2)
    assert "scores.json" in result.stderr
    assert message in result.stderr


def test_concepts_are_ranked_over_all_inputs(study, out, tmp_path):
    first = write_documents(tmp_path / "first.jsonl", ["[a|A:1] [b|B:1] [a|A:1] [c|A:2]"])
    second = describe("other", *toy.parse("[a|A:1] [b|B:1] [n|CL:0000540] [a|A:1]"))
    result = study("frequencies", first, "-", stdin=second)
    assert [list(row.values()) for row in read_table(out / "frequencies.tsv")] == [
        ["1", "1", "A", "A:1", "", "4", "2", "0.5"],
        ["2", "1", "B", "B:1", "", "2", "2", "0.75"],
        ["3", "2", "A", "A:2", "", "1", "1", "0.875"],
        ["4", "1", "CL", "CL:0000540", "neuron", "1", "1", "1"],
    ]
    assert result.stdout.splitlines()[1].split() == ["All", "sets", "8", "4", "1", "4", "2", "A:1"]
    both = (out / "frequencies.png").read_bytes()
    study("frequencies", first, "--sets", "B")
    assert [row["id"] for row in read_table(out / "frequencies.tsv")] == ["B:1"]
    assert (out / "frequencies.png").read_bytes() != both


def test_an_unreadable_document_is_named_and_the_rest_counted(study, out, tmp_path):
    path = write_documents(tmp_path / "mentions.jsonl", ["[a|A:1]"])
    path.write_text(path.read_text() + "{broken\n")
    assert "mentions.jsonl, line 2" in study("frequencies", path, status=1).stderr
    assert len(read_table(out / "frequencies.tsv")) == 1
    assert "mentions.jsonl, line 2" in study("simplification", path, status=2).stderr


@pytest.mark.parametrize("command", ["simplification", "frequencies"])
def test_a_sets_name_stays_text(study, out, tmp_path, command):
    name = "=$\\nonsense$\x1b[2J"
    gold = write_documents(tmp_path / "gold.jsonl", [("a", [Mention(((0, 1),), name, "A:1")])])
    result = study(command, gold)
    assert read_table(out / f"{command}.tsv")[0]["set"] == f"'{name}"
    assert "\\x1b[2J" in result.stdout
    assert "Glyph" not in result.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("simplification absent.jsonl", "absent.jsonl: no such file"),
        ("best-strategies absent.json", "absent.json: no such file"),
        ("simplification gold.jsonl --sets CL", "no mention of CL in it. Its mentions are in GENE"),
        ("simplification bare --sets A", "bare: document 'one' comes without its text"),
        ("strategies bare --sets A", "bare: document 'one' comes without its text"),
        ("strategies gold.jsonl", "gold.jsonl: its sets are GENE, ORGAN, and the pipeline's"),
        ("strategies gold.jsonl --model absent", "absent: not a pipeline"),
        ("frequencies empty.jsonl", "empty.jsonl: there is no mention with a concept ID"),
        ("frequencies gold.jsonl --output gold.jsonl/out", "gold.jsonl is a file"),
        ("frequencies bare --output bare/out", "would write to the input bare"),
    ],
)
def test_a_wrong_call_is_explained(study, out, tmp_path, monkeypatch, call, message):
    monkeypatch.chdir(tmp_path)
    write_documents(tmp_path / "gold.jsonl", GOLD)
    write_documents(tmp_path / "empty.jsonl", ["Nothing here."])
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "one.bionlp").write_text("T1\tA:1 0 5\tliver\n")
    assert message in study(*call.split(), status=2).stderr
    assert not out.exists()


@pytest.mark.parametrize("command", ["strategies", "frequencies"])
def test_a_plot_names_its_extra_before_reading_anything(study, monkeypatch, command):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "spacy-parallel-cr[studies]" in study(command, "absent.jsonl", status=2).stderr


def test_a_table_needs_no_extra(out, tmp_path):
    code = (
        "import sys; sys.modules.update(scipy=None, matplotlib=None, PIL=None, pycrfsuite=None); "
        "from spacy_parallel_cr.cli.main import main; main()"
    )
    gold = write_documents(tmp_path / "gold.jsonl", GOLD)
    call = [sys.executable, "-c", code, "study", "simplification", gold, "--output", out]
    subprocess.run(call, check=True, capture_output=True)
    assert len(read_table(out / "simplification.tsv")) == 2 * 2 * 6


@pytest.fixture(scope="module")
def craft_training(craft):
    return list(craft.read("train"))


def test_crafts_upper_bounds_are_the_papers(study, out, tmp_path, craft_training):
    articles = [(a.text, [m for m in a.mentions if m.set in PAPER_SETS]) for a in craft_training]
    study("simplification", write_documents(tmp_path / "train.jsonl", articles))
    rows = [row for row in read_table(out / "simplification.tsv") if row["paper_f1"]]
    assert len(rows) == 10 * 4 * 2
    for row in rows:
        gain = float(row["f1"]) - float(row["paper_f1"])
        if row["tokens"] == "alphanumeric":
            assert abs(gain) < 0.0003, row
        else:
            # Our tokens cut a gene's name from the allele that follows it.
            assert -0.0003 < gain < (0.03 if row["set"] == "PR" else 0.015), row


def test_crafts_unseen_concepts_are_counted_as_in_the_paper(
    study, out, tmp_path, craft, craft_training
):
    def write(name, concepts):
        # Counting needs no words, so each mention gets a blank of its own and the taggers no work.
        mentions = [Mention(((i, i + 1),), *concept) for i, concept in enumerate(concepts)]
        return write_documents(tmp_path / name, [(" " * len(mentions), mentions)])

    seen = {(m.set, m.id) for article in craft_training for m in article.mentions}
    tested = [(m.set, m.id) for article in craft.read("test") for m in article.mentions]
    # One mention of a seen concept shows as well as thousands that it is left out.
    gold = [*seen.intersection(tested), *(concept for concept in tested if concept not in seen)]
    study("strategies", write("test.jsonl", gold), "--train", write("train.jsonl", seen))
    rows = read_table(out / "strategies-unseen.tsv", "set")
    del rows["MONDO",]
    assert len(rows) == 20
    for row in rows.values():
        assert (row["concepts"], row["mentions"]) == (row["paper_concepts"], row["paper_mentions"])
    counts = [rows[name,]["mentions"] for name in ("CHEBI", "CL", "PR", "UBERON")]
    assert counts == ["447", "484", "4782", "1297"]
