"""`parallel-cr train --base`"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
import spacy
from files import run, write
from serving import FOODS, mark

from spacy_parallel_cr import Mention, get_mentions
from spacy_parallel_cr.components.loading import BUNDLED, load_pipeline
from spacy_parallel_cr.io.decisions import open_log
from spacy_parallel_cr.io.review import Review
from spacy_parallel_cr.io.review_files import read_documents
from spacy_parallel_cr.io.streams import NO_OPTIONS

pytestmark = pytest.mark.usefixtures("in_empty_folder")
FOOD = "--ontology", "FOOD=foods.csv"
PLACES = "kitchen", "dairy", "market", "farm", "canteen", "shop"
PROBE = "By that date the skyr, raw milk and yogurt had gone."
MEDICAL = (
    "Vemurafenib helped patients whose melanoma had BRAF V600E. Neurons of the mouse retina made "
    "dopamine. She had seizures, and p53 was lost in HeLa cells."
)


def write_corpus(name, marks, set_name="FOOD"):
    texts = [
        f"The date was noted in the {place}, where skyr and cheese were sold." for place in PLACES
    ]
    records = [{"text": t, "concepts": [mark(t, *own, set_name) for own in marks]} for t in texts]
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def train(corpus, *options, base="bundled", output="tuned"):
    write("foods.csv", FOODS)
    result = run("train", "--base", base, "--train", corpus, "--output", output, *options)
    assert result.exit_code == 0, result.stderr
    return result


def find(text, model="tuned", sets="FOOD", **options):
    mentions = get_mentions(load_pipeline(model, sets=sets, **options)(text))
    return [(text[m.start : m.end], m.id) for m in mentions]


def annotate(text, *options):
    result = run("annotate", "--text", text, "--to", "jsonl", *options)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["concepts"]


def review(decide, texts=None):
    """`decide` is given the review of a corpus that was annotated with no training."""
    write("foods.csv", FOODS)
    texts = texts or [
        f"The date was noted in the {place}: skyr, cheese and raw milk." for place in PLACES
    ]
    write("texts.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    run("annotate", "texts.jsonl", *FOOD, "--sets", "FOOD", "--output", "in/found.jsonl")
    state = Review(read_documents(path := Path("in/found.jsonl"), NO_OPTIONS))
    with open_log(Path("in/found.jsonl.decisions"), path) as log:
        for decision in decide(state):
            log.append(decision)
            state.apply(decision)


def correct_twice(state):
    for number, document in enumerate(state.documents[:2]):
        yield state.judge(number, document.mentions[0], "rejected")
        start = document.text.index("skyr")
        yield state.add(number, Mention(((start, start + 4),), "FOOD", "FOOD:5"))


LEARNED = [("skyr", "FOOD:5"), ("raw milk", "FOOD:2"), ("yogurt", "FOOD:5")]


def test_a_small_corpus_is_learned_and_the_rest_is_kept():
    result = train(write_corpus("c.jsonl", [("skyr", "FOOD:5"), ("cheese", "FOOD:1")]), *FOOD)
    assert find(PROBE) == LEARNED
    assert "6 document(s) that were each held out" in result.stdout
    assert result.stdout.split("\n")[2].split() == ["FOOD", "12", *["0.500", "1.000"] * 3]
    Path("foods.csv").unlink()
    assert "FOOD:5" in [entity.kb_id_ for entity in spacy.load("tuned")("Some skyr.").ents]
    nlp = load_pipeline("tuned", sets="FOOD")
    again = load_pipeline("tuned", sets="FOOD").from_bytes(nlp.to_bytes())
    assert get_mentions(again(PROBE)) == get_mentions(nlp(PROBE))

    assert find(PROBE, not_under="FOOD:5") == [("raw milk", "FOOD:2")]
    assert find(PROBE, block=write("block.csv", "wording\nskyr\n")) == LEARNED[1:]
    sure = [
        m.score for m in get_mentions(load_pipeline("tuned", sets="FOOD", threshold=0.9)(PROBE))
    ]
    assert sure == [m.score for m in get_mentions(nlp(PROBE)) if m.score >= 0.9]
    why = run("annotate", "--text", PROBE, "--model", "tuned", "--sets", "FOOD", "--explain").stdout
    assert "dropped by what the reviewed documents taught" in why

    fewer = write("fewer.csv", FOODS.replace("FOOD:5,yogurt", "FOOD:6,kefir"))
    assert find(PROBE, ontologies={"FOOD": fewer}) == [("raw milk", "FOOD:2")]

    # A second round keeps the first, though its documents have none of those words.
    text = "Some quark was eaten."
    write("more.jsonl", json.dumps({"text": text, "concepts": [mark(text, "quark", "FOOD:1")]}))
    assert "cannot be held out" in train("more.jsonl", base="tuned", output="twice").stderr
    assert find(f"{PROBE} So had quark.", "twice") == [*LEARNED, ("quark", "FOOD:1")]


@pytest.mark.parametrize("path", ["in/found.jsonl", "in/found.jsonl.decisions", "in", "out.jsonl"])
def test_a_review_teaches_what_was_decided_and_no_more(path):
    review(correct_twice)
    run("convert", "in/found.jsonl.decisions", "--output", "out.jsonl")
    result = train(path, *FOOD)
    assert "FOOD 0 2 2 2" in " ".join(result.stderr.split())
    assert "only the places that were decided" in result.stdout
    assert find(f"{PROBE} So had cheese.") == [*LEARNED, ("cheese", "FOOD:1")]


def test_one_rejection_is_enough_and_costs_no_other_wording():
    review(lambda state: [state.judge(0, state.documents[0].mentions[0], "rejected")])
    train("in/found.jsonl", *FOOD)
    assert find(PROBE) == LEARNED[1:]


def test_an_unfinished_review_is_never_taken_for_a_whole_corpus():
    review(correct_twice)
    run("convert", "in/found.jsonl.decisions", "--to", "brat", "--output", "brat")
    write("brat/unread.txt", "Nobody has looked at this skyr.")
    write("brat/unread.ann", "")
    messages = " ".join(train("brat", *FOOD).stderr.split())
    assert "FOOD 0 2 2 0" in messages and "has lost the rejections" in messages
    result = run("train", "--train", "brat", "--dev", "brat", "--output", "new")
    assert (result.exit_code, "is not finished" in result.stderr) == (2, True)


def test_with_partial_what_is_not_marked_is_not_wrong():
    train(write_corpus("c.jsonl", [("skyr", "FOOD:5")]), *FOOD, "--partial")
    assert find(PROBE) == [("date", "FOOD:3"), *LEARNED]


def test_the_other_sets_report_exactly_what_they_did():
    lines = []
    for number, place in enumerate(PLACES):
        title = f"The BRAF gene and frobnin in the {place}."
        lines += [f"{number}|t|{title}", f"{number}\t18\t25\tfrobnin\tGeneOrGeneProduct\t7157", ""]
    assert "Gene 6 0 6 0" in " ".join(train(write("c.pubtator", "\n".join(lines))).stderr.split())
    text = f"{MEDICAL} Then frobnin was found."
    options = "--sets", "all", "--classes"
    before, after = annotate(text, *options), annotate(text, *options, "--model", "tuned")
    assert len({concept["set"] for concept in before}) > 10
    assert [c for c in after if c["set"] != "Gene"] == [c for c in before if c["set"] != "Gene"]
    genes = {c["text"]: (c["id"], c["attributes"]) for c in after if c["set"] == "Gene"}
    assert genes["frobnin"] == ("NCBIGene:7157", {"taxon": "NCBITaxon:9606"})
    assert "BRAF" not in genes
    assert [c for c in annotate(text, "--model", "tuned") if c["set"] != "Gene"] == annotate(text)


def test_the_other_sets_keep_the_last_digit_of_every_score(data_folder):
    with tarfile.open(data_folder / "linked" / "biored.tar.gz") as archive:
        lines = archive.extractfile("biored/Dev.PubTator").read().decode().splitlines()
    titles = [line.partition("|t|")[2] for line in lines if "|t|" in line]
    abstracts = [line.partition("|a|")[2] for line in lines if "|a|" in line]
    train(write_corpus("c.jsonl", [("date", "NCBIGene:7157")], "Gene"))

    def find_others(model):
        docs = load_pipeline(model, sets="all").pipe(titles + abstracts)
        return [m for doc in docs for m in get_mentions(doc) if m.set != "Gene"]

    before = find_others(BUNDLED)
    assert len(before) > 5000 and find_others("tuned") == before


def test_a_short_form_follows_its_long_form():
    text = "We sold strained curd."
    write(
        "c.jsonl", json.dumps({"text": text, "concepts": [mark(text, "strained curd", "FOOD:5")]})
    )
    train("c.jsonl", *FOOD)
    assert find("The strained curd (SC) was old. SC is sour.") == [
        ("strained curd", "FOOD:5"),
        *[("SC", "FOOD:5")] * 2,
    ]


@pytest.mark.parametrize(("concept_id", "found"), [("DAIRY:7", "DAIRY:7"), ("", "Dairy")])
def test_a_type_that_the_base_lacks_becomes_a_set(concept_id, found):
    result = train(write_corpus("c.jsonl", [("skyr", concept_id)], "Dairy"))
    assert "--ontology Dairy=FILE" in result.stderr
    assert find(PROBE, sets="Dairy") == [("skyr", found)]


def test_such_a_set_grows_in_a_second_round():
    train(write_corpus("c.jsonl", [("skyr", "D:1")], "Dairy"), output="first")
    train(write_corpus("d.jsonl", [("cheese", "D:2")], "Dairy"), "--partial", base="first")
    assert find("Skyr or cheese?", sets="Dairy") == [("Skyr", "D:1"), ("cheese", "D:2")]


def test_synonyms_are_saved_and_unknown_ids_are_named():
    synonyms = write("synonyms.csv", "id,synonym\nFOOD:1,fromage\n")
    corpus = write_corpus("c.jsonl", [("skyr", "FOOD:99"), ("cheese", "FOOD:1")])
    assert (
        "6 mention(s) have an ID that FOOD lacks"
        in train(corpus, *FOOD, "--synonyms", synonyms).stderr
    )
    assert find("Some fromage.") == [("fromage", "FOOD:1")]


def test_output_that_nobody_has_reviewed_brings_a_warning():
    review(correct_twice)
    assert "no sign of a review" in train(shutil.copy("in/found.jsonl", "copy.jsonl"), *FOOD).stderr


def test_corrections_alone_teach_how_far_a_mention_reaches():
    def widen(state):
        for number, document in enumerate(state.documents):
            (mention,) = document.mentions
            yield state.add(number, mention._replace(fragments=((7, mention.end),)))
            yield state.judge(number, mention, "rejected")

    review(
        widen, [f"We ate {kind} cheese." for kind in ("soft", "grated", "salted", "hard", "blue")]
    )
    train("in/found.jsonl", *FOOD)
    assert find("They sold smoked cheese, and the cheese was good.") == [
        ("smoked cheese", "FOOD:1"),
        ("cheese", "FOOD:1"),
    ]


def test_mentions_nest_if_the_corpus_has_them_so():
    marks = [("skyr and cheese", "FOOD:0"), ("skyr", "FOOD:5"), ("cheese", "FOOD:1")]
    train(write_corpus("c.jsonl", marks), *FOOD)
    assert sorted(find("They had skyr and cheese.")) == sorted(marks)
    train(write_corpus("d.jsonl", marks[:1]), *FOOD, output="flat")
    assert find("They had skyr and cheese.", "flat") == marks[:1]


def test_a_corpus_without_ids_keeps_the_concepts_of_the_base():
    train(write_corpus("c.jsonl", [("cheese", "")]), *FOOD)
    assert find("By that date the cheese had gone.") == [("cheese", "FOOD:1")]


def test_a_harmoniser_that_stands_alone_can_be_the_base():
    nlp = spacy.blank("en")
    nlp.add_pipe("harmoniser")
    nlp.to_disk("alone")
    corpus = write_corpus("c.jsonl", [("skyr", "FOOD:5"), ("cheese", "FOOD:1")])
    assert "of c.jsonl" in train(corpus, *FOOD, "--dev", corpus, base="alone").stdout
    assert find(PROBE) == LEARNED


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--train c.jsonl", "give --base bundled"),
        ("--train c.jsonl --base absent", "absent: not a pipeline"),
        ("--train c.jsonl --base bundled --steps 20", "Leave out --steps"),
        (
            "--train c.jsonl --base bundled",
            "none of the IDs that the documents give it, such as X:1",
        ),
        ("--train empty.jsonl --base bundled", "no mention is marked"),
        ("--train in/found.jsonl --base bundled", "--ontology FOOD=FILE"),
        ("--train c.jsonl --base matching", "strategy is `learned`"),
    ],
)
def test_a_wrong_call_is_refused_and_leaves_nothing(options, message, matching_model):
    shutil.copytree(matching_model, "matching")
    write_corpus("c.jsonl", [("skyr", "X:1")], "CL")
    write_corpus("empty.jsonl", [])
    if "in/" in options:
        review(correct_twice)
    result = run("train", "--output", "tuned", *options.split())
    assert (result.exit_code, Path("tuned").exists()) == (2, False)
    assert message in result.stderr
