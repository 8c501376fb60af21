"""`serve --review` over HTTP, and its file of decisions."""

import io
import json
import shutil
import zipfile
from http.client import HTTPException
from itertools import count
from pathlib import Path
from threading import Thread

import pytest
from files import convert, read, run, write
from hypothesis import given
from hypothesis import strategies as st
from serving import TEXTS, Service, mark, prepare_review, wait_until

from spacy_parallel_cr import Mention
from spacy_parallel_cr.io.decisions import open_log
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.io.review import Review
from spacy_parallel_cr.io.review_files import read_documents
from spacy_parallel_cr.io.reviewed import read_judged
from spacy_parallel_cr.io.streams import NO_OPTIONS

pytest.importorskip("fastapi", reason="install the extra `service`")
ONE, TWO, THREE = TEXTS.values()
LOG = "found.jsonl.decisions"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Service(*prepare_review(folder := tmp_path_factory.mktemp("review"))) as running:
        running.folder = folder
        yield running


@pytest.fixture
def service(shared):
    """With no decision in force."""
    original = (shared.folder / "found.jsonl").read_bytes()
    yield shared
    while latest := shared.get("/review")["latest"]:
        shared.decide("undo", decision=latest["number"])
    assert (shared.folder / "found.jsonl").read_bytes() == original


def list_mentions(record):
    return [(c["text"], c["id"], c.get("attributes", {}).get("review")) for c in record["concepts"]]


def test_each_wording_comes_once_by_its_score_before_any_repeat(service):
    seen = []
    while place := service.get("/review/next"):
        concepts = service.get(f"/review/documents/{place['document']}")["concepts"]
        (shown,) = (own for own in concepts if own["fragments"] == place["mention"]["fragments"])
        seen.append((shown["score"], shown["text"]))
        assert service.decide("accept", **place)["pending"] == {"FOOD": 7 - len(seen)}
    assert {words for _, words in seen[:4]} == {"cheese", "raw milk", "date", "yogurt"}
    assert (seen[:4], seen[4:]) == (sorted(seen[:4]), sorted(seen[4:]))
    assert len(seen) == 7


def test_a_decision_for_every_occurrence_spares_those_decided_and_is_undone_as_one(service):
    service.decide("accept", 1, "cheese")
    before = [service.list_statuses(number) for number in range(3)]
    saved = service.decide(
        "change", 0, "cheese", to={"set": "FOOD", "id": "food:4"}, everywhere=True
    )
    assert saved["saved"]["places"] == 2
    assert service.list_statuses(1)[1:] == [
        ("cheese", "FOOD:1", "accepted"),
        ("cheese", "FOOD:1", "rejected"),
        ("cheese", "FOOD:4", "added"),
    ]
    service.decide("undo", decision=saved["saved"]["number"])
    assert [service.list_statuses(number) for number in range(3)] == before


def test_an_addition_everywhere_finds_whole_words_that_no_mention_has(service):
    assert (
        service.decide("add", 0, mention=mark(ONE, "skyr", "FOOD:5"), everywhere=True)["saved"][
            "places"
        ]
        == 2
    )
    assert ("Skyr", "FOOD:5", "added") in service.list_statuses(1)
    for words in "milk", "ate":
        number = int(words == "ate")
        mention = mark([ONE, TWO.replace("date", "xxxx")][number], words, "FOOD:2")
        assert (
            service.decide("add", number, mention=mention, everywhere=True)["saved"]["places"] == 1
        )


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ({"action": "accept"}, 422, 'give "document"'),
        ({"action": "accept", "document": 3}, 404, "0 to 2"),
        (
            {"action": "accept", "document": 2, "mention": mark(THREE, "No", "FOOD:1")},
            422,
            "no such",
        ),
        (
            {"action": "add", "document": 2, "mention": mark(ONE, "skyr", "FOOD:1")},
            422,
            "no offsets",
        ),
        (
            {"action": "add", "document": 2, "mention": mark(THREE, " ", "FOOD:1")},
            422,
            "white space",
        ),
        (
            {"action": "add", "document": 2, "mention": mark(THREE, "No", "FOOD:9")},
            422,
            "no concept",
        ),
        ({"action": "finish", "document": 2, "sets": ["CL"]}, 422, "no set 'CL'"),
        (
            {"action": "finish", "document": 2, "sets": ["FOOD"], "checksum": "0"},
            422,
            "other documents",
        ),
        ({"action": "undo", "decision": 1, "checksum": "0"}, 422, "other documents"),
        ({"action": "undo", "decision": 999}, 422, "not in force"),
    ],
)
def test_a_bad_decision_is_refused_and_not_saved(service, body, status, message):
    before = (service.folder / LOG).read_bytes()
    answer = service.ask("/review/decisions", body)
    assert (answer.status, message in answer.json["detail"]) == (status, True)
    assert (service.folder / LOG).read_bytes() == before


def test_an_export_leaves_out_the_rejected_and_marks_the_undecided(service):
    assert "No document is reviewed" in service.ask("/review/export").json["detail"]
    service.decide("reject", 1, "date")
    service.decide("add", 1, mention=mark(TWO, "Skyr", "FOOD:5"))
    service.decide("reject", 2, "date")
    service.decide("finish", 2, sets=["FOOD"])
    two, three = records = read("-", stdin=service.ask("/review/export").body)
    assert records == read(service.folder / LOG)
    pending = "cheese", "FOOD:1", "pending"
    assert list_mentions(two) == [pending, ("Skyr", "FOOD:5", "added"), pending]
    assert two["meta"]["review"] == {"finished": [], "rejected": [mark(TWO, "date", "FOOD:3")]}
    assert list_mentions(three) == [("yogurt", "FOOD:5", None)]
    assert read("-", stdin=service.ask("/review/export?documents=finished").body) == [three]
    assert len(read("-", stdin=service.ask("/review/export?documents=all").body)) == 3
    assert "pass for right" in run("convert", service.folder / LOG, "--to", "pubtator").stderr


def test_every_format_can_be_exported(service, tmp_path):
    service.decide("reject", 2, "date")
    service.decide("finish", 2, sets=["FOOD"])
    for name in service.get("/review")["formats"]:
        answer = service.ask(f"/review/export?to={name}")
        path = tmp_path / name / answer.headers["content-disposition"].split('"')[1]
        if path.suffix == ".zip":
            zipfile.ZipFile(io.BytesIO(answer.body)).extractall(path := path.parent)
        else:
            write(path, answer.body)
        if name == "html":
            assert (b"FOOD:5" in answer.body, b"FOOD:3" in answer.body) == (True, False)
        else:
            assert [c["id"] for record in read(path) for c in record["concepts"]] == ["FOOD:5"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("CHEE", ["cheese", "goat cheese"]),
        ("mil r", ["raw milk"]),
        ("food:5", ["yogurt"]),
        ("(", []),
    ],
)
def test_a_concept_is_found_by_parts_of_its_name_or_its_id(service, text, names):
    assert [
        own["name"] for own in service.get("/page/search", {"text": text, "set": "FOOD"})
    ] == names


def test_a_second_service_may_not_write_to_the_same_file(service):
    result = run("serve", "--port", 0, "--review", service.folder / "found.jsonl")
    assert (result.exit_code, "Another service" in result.stderr) == (2, True)


def test_every_decision_that_was_answered_outlives_a_kill(tmp_path):
    options, saved = prepare_review(tmp_path), []

    def keep_deciding(service):
        try:
            for number in count():
                saved.append(service.decide(["accept", "reject"][number % 2], 1, "date")["saved"])
        except (OSError, HTTPException):
            pass

    service = Service(*options)
    clients = [Thread(target=keep_deciding, args=[service]) for _ in range(3)]
    for client in clients:
        client.start()
    wait_until(lambda: len(saved) >= 60)
    service.kill()
    for client in clients:
        client.join()
    lines = (tmp_path / LOG).read_text().split("\n")[1:-1]
    written = {(record["number"], record["action"]) for record in map(json.loads, lines)}
    assert {(own["number"], own["action"]) for own in saved} <= written
    with (tmp_path / LOG).open("ab") as file:
        file.write(b'{"number": 9999, "ti')
    with Service(*options) as service:
        assert service.get("/review")["decisions"] == len(lines)
        assert service.decide("accept", 2, "yogurt")["saved"]["number"] == len(lines) + 1
        (tmp_path / LOG).rename(tmp_path / "moved.decisions")
        answer = service.ask(
            "/review/decisions", {"action": "finish", "document": 0, "sets": ["FOOD"]}
        )
        assert (answer.status, service.get("/review")["finished"]) == (500, [])
    assert [record["id"] for record in read(tmp_path / "moved.decisions")] == ["two", "three"]


@pytest.fixture
def copied(service, tmp_path):
    """A folder with the documents, and two decisions in force."""
    service.decide("reject", 1, "date")
    service.decide("accept", 2, "yogurt")
    for name in "found.jsonl", LOG:
        shutil.copy(service.folder / name, tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\n\n"),
        bytes.rstrip,
    ],
)
def test_decisions_that_an_editor_has_saved_are_the_same(copied, resave):
    expected = read(copied / LOG)
    write(copied / LOG, resave((copied / LOG).read_bytes()))
    assert read(copied / LOG) == expected
    with open_log(copied / LOG, copied / "found.jsonl") as log:
        log.append(log.earlier[-1])
        n_earlier = len(log.earlier)
    with open_log(copied / LOG, copied / "found.jsonl") as log:
        assert len(log.earlier) == n_earlier + 1


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (LOG, '"action"', '"act"', f"{LOG}, line 2: not a line"),
        (LOG, '"format_version": 1', '"format_version": 2', "Upgrade"),
        (LOG, '"found.jsonl"', '"gone.jsonl"', "gone.jsonl, which is gone"),
        (LOG, '"found.jsonl"', f'"{LOG}"', "not in a format"),
        ("found.jsonl", "No date", "An date", "another text, such as 'three'"),
    ],
)
def test_damage_is_named(copied, file, old, new, message):
    write(copied / file, (copied / file).read_text("utf-8").replace(old, new))
    _, records, messages = convert(copied / LOG)
    assert message in messages
    assert "three" not in [record["id"] for record in records]


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--review plain.jsonl", "parallel-cr annotate plain.jsonl"),
        ("--review absent.jsonl", "no such file"),
        ("--review plain.jsonl --decisions plain.jsonl", "name a .decisions file"),
        ("--decisions x.decisions", "Give --review"),
    ],
)
def test_what_cannot_be_reviewed_is_refused(options, message):
    write("plain.jsonl", '{"text": "The retina.", "concepts": []}\n')
    result = run("serve", "--port", 0, *options.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["plain.jsonl"]


STEPS = st.tuples(
    st.sampled_from(["accepted", "rejected", "change", "add", "finish"]),
    st.integers(0, 1),
    st.integers(0, 99),
    st.booleans(),
)


@given(st.lists(STEPS, min_size=1, max_size=8), st.data())
def test_a_review_with_a_decision_undone_is_the_review_without_it(steps, data):
    mentions = [Mention(((start, start + 1),), "S", "S:1") for start in (0, 2, 4)]
    documents = [Document(name, "a b a 🧀 b", mentions) for name in "xy"]
    review = Review(documents)
    for action, number, position, everywhere in steps:
        listed = review.list_mentions(number)
        mention, start = listed[position % len(listed)][0], position % 5 * 2
        if action == "change":
            review.apply(review.change(number, mention, ("S", "S:2", ""), everywhere))
        elif action == "add":
            review.apply(review.add(number, Mention(((start, start + 1),), "S", "S:3"), everywhere))
        elif action == "finish":
            review.apply(review.finish(number, ["S"]))
        else:
            review.apply(review.judge(number, mention, action, everywhere))
    made = list(review.decisions.values())
    undone = data.draw(st.sampled_from(made))
    review.apply(undoing := review.undo(undone.number))
    exported = list(review.export([0, 1]))
    assert exported == list(Review(documents, [*made, undoing]).export([0, 1]))
    assert exported == list(Review(documents, [d for d in made if d != undone]).export([0, 1]))
    for number, document in enumerate(exported):
        right, wrong, _ = read_judged(document)
        statuses = [status for _, status in review.list_mentions(number)]
        assert len(wrong) == statuses.count("rejected")
        assert len(right) == statuses.count("accepted") + statuses.count("added")


def make_review():
    attributes = {"negated": True, "xrefs": ["X:1"]}
    described = [(Mention(((3, 8),), name, f"{name}:1"), attributes) for name in "ST"]
    return Review([Document("a", "No fever here.").with_mentions(described)])


def test_a_changed_mention_stays_negated_and_gives_way_to_a_later_decision():
    review = make_review()
    mention = review.documents[0].mentions[0]
    for concept_id in "S:2", "S:3":
        review.apply(review.change(0, mention, ("S", concept_id, "")))
        (document,) = review.export([0])
        (right,) = read_judged(document).right
        assert right.id == concept_id
        assert document.attributes[right.key] == {"negated": True, "review": "added"}
    review.apply(review.judge(0, mention, "accepted"))
    assert [own.id for own in read_judged(*review.export([0])).right] == ["S:1"]


def test_one_set_can_be_finished_and_exported_alone():
    review = make_review()
    review.apply(review.finish(0, ["S"]))
    assert [own.id for d in review.export_finished(["S"]) for own in d.mentions] == ["S:1"]
    assert list(review.export_finished(["S", "T"])) == []


def test_the_review_of_an_export_goes_on_where_the_first_stopped(service, tmp_path):
    service.decide("reject", 1, "date")
    service.decide("add", 1, mention=mark(TWO, "Skyr", "FOOD:5"))
    service.decide("finish", 2, sets=["FOOD"])
    path = write(tmp_path / "export.jsonl", service.ask("/review/export?documents=all").body)
    review = Review(documents := read_documents(path, NO_OPTIONS))
    assert review.count_pending() == service.get("/review")["pending"]
    assert review.list_reviewed() == [1, 2]
    assert list(map(read_judged, review.export(range(3)))) == list(map(read_judged, documents))
