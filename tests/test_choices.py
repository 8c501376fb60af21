"""Nested mentions, branches, concepts that synonyms add, and the option that adds context."""

import json
import warnings
from pathlib import Path

import pytest
import spacy
import toy
from typer.testing import CliRunner

from spacy_parallel_cr import InputError, get_attributes, get_mentions, load
from spacy_parallel_cr.cli.main import app
from spacy_parallel_cr.linking.strategies import STRATEGIES
from spacy_parallel_cr.ontology.compiler import SetRules, compile_lexicon
from spacy_parallel_cr.ontology.readers import read_ontology
from spacy_parallel_cr.ontology.selection import Selection

FISH = {
    "F:0": "fish part",
    "F:1": "appendage\nis_a: F:0\nalt_id: F:91",
    "F:2": "caudal fin\nis_a: F:1",
    "F:3": "skeleton\nis_a: F:0\nis_a: F:4",
    "F:4": "caudal fin spine\nis_a: F:3",
    "F:5": "spine\nis_a: F:3",
    "F:6": "barbel\nis_obsolete: true",
}
TEXT = "The caudal fin spine and the skeleton."
OUTER, FIN, SPINE = ("caudal fin spine", "F:4"), ("caudal fin", "F:2"), ("spine", "F:5")
SKELETON = "skeleton", "F:3"
LIVER, EYE = "UBERON:0002107", "UBERON:0000970"


@pytest.fixture(autouse=True)
def _work_in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    toy.write_obo(Path("fish.obo"), FISH)


def write(name, content):
    Path(name).write_text(content, "utf-8")
    return name


def load_fish(**options):
    return load(sets=[], ontologies={"F": "fish.obo"}, **{"strategy": "spans-first"} | options)


def run(arguments, *more):
    return CliRunner().invoke(app, [*arguments.split(), *more], catch_exceptions=False)


def test_nested_names_join_the_longest_which_stays_the_entity():
    assert toy.found(load_fish()(TEXT)) == [OUTER, SKELETON]
    doc = load_fish(nested=True)(TEXT)
    assert toy.found(doc) == [FIN, OUTER, SPINE, SKELETON]
    assert [entity.text for entity in doc.ents] == ["caudal fin spine", "skeleton"]


def test_a_nested_name_scores_no_higher_than_its_outer_mention():
    text = "The retinal pigment epithelium was thin."
    (outer,) = get_mentions(load(sets="UBERON")(text))
    inner = [m for m in get_mentions(load(sets="UBERON", nested=True)(text)) if m != outer]
    assert "UBERON:0000483" in [m.id for m in inner]
    assert max(m.score for m in inner) == outer.score < 1


@pytest.mark.parametrize(
    ("names", "text", "inner"),
    [
        ({"A:1": 'dorsal fin\nsynonym: "fin" EXACT', "A:2": "gill"}, "dorsal fin", []),
        ({"A:1": "dorsal fin", "A:2": "FIN"}, "dorsal fin", []),
        ({"A:1": "spinning gland", "A:2": "spin"}, "spinning gland", []),
        ({"A:1": "red fin", "A:2": 'x\nsynonym: "fin" RELATED', "A:3": "fin"}, "red fin", ["A:3"]),
        ({"A:1": "red fin ray", "A:2": 'fin ray\nsynonym: "ray" EXACT'}, "red fin ray", ["A:2"]),
        (
            {"A:1": "red fin", "A:2": "fin", "A:3": 'fin\nsynonym: "oar" EXACT'},
            "red fin, oar",
            ["A:3"],
        ),
    ],
)
def test_which_names_are_nested(names, text, inner):
    nlp = spacy.blank("en")
    toy.add_matcher(nlp, {"A": toy.write_obo(Path("a.obo"), names)})
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first", "nested": True})
    assert [m.id for m in get_mentions(nlp(text)) if "nested" in m.source] == inner


def test_blocks_and_branches_apply_to_nested_names():
    blocked = load_fish(nested=True, block=write("block.txt", "spine"))
    assert toy.found(blocked(TEXT)) == [FIN, OUTER, SKELETON]
    assert toy.found(load_fish(nested=True, not_under="F:1")(TEXT)) == [OUTER, SPINE, SKELETON]


@pytest.mark.parametrize("strategy", ["learned", "spans-first"])
def test_a_dropped_name_leaves_the_inner_one_free(strategy):
    # F:3 and F:4 are each other's parent.
    assert toy.found(load_fish(not_under="F:3", strategy=strategy)(TEXT)) == [FIN]


@pytest.mark.parametrize("given", ["F:1", "f:1", "F:91", "http://purl.obolibrary.org/obo/F_1"])
def test_a_branch_may_be_named_in_several_ways(given):
    assert toy.found(load_fish(under=[given])(TEXT)) == [FIN]


@pytest.mark.parametrize("strategy", ["learned", *STRATEGIES])
def test_every_strategy_keeps_to_a_branch_in_its_own_set(strategy):
    # "Hepatic" is no name: it is known from training alone.
    text = "Hepatic cells from the liver, the zap and the kidney of mice."
    options = {"strategy": strategy, "synonyms": write("synonyms.tsv", f"{LIVER}\tzap")}
    whole = toy.found(load(sets=["UBERON", "NCBITaxon"], **options)(text))
    narrowed = toy.found(load(sets=["UBERON", "NCBITaxon"], not_under=LIVER, **options)(text))
    assert {("liver", LIVER), ("zap", LIVER)} <= set(whole)
    assert narrowed == [pair for pair in whole if pair[1] != LIVER]


def test_a_root_narrows_only_the_sets_that_are_below_it():
    nlp = load(under=["NCBITaxon:40674", "CL:0000000", "GO:0005575"])
    found = toy.found(nlp("Cell division of neurons in the retina of mice and zebrafish."))
    assert [text for text, _ in found] == ["Cell division", "neurons", "retina", "mice"]


def test_a_dropped_chemical_does_not_come_back_without_an_id():
    found = toy.found(load(sets="Chemical", not_under="MESH:D001241")("Aspirin and metformin."))
    assert [text for text, _ in found] == ["metformin"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"under": "F:77"}, r"--under F:77: not a live concept of a set that is reported \(F\)"),
        ({"not_under": "F:6"}, "--not-under F:6: not a live concept"),
        ({"under": LIVER}, "not a live concept"),
        ({"under": "F:2", "not_under": "F:1"}, "--not-under drops all of this branch"),
        ({"nested": True, "exclude": "harmoniser"}, "settings of the harmoniser"),
    ],
)
def test_a_choice_that_cannot_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        load_fish(**options)


def test_choices_are_saved():
    load_fish(nested=True, not_under="F:1").to_disk("saved")
    assert toy.found(spacy.load("saved")(TEXT)) == [OUTER, SPINE, SKELETON]


def test_a_harmoniser_that_stands_alone_takes_the_choices():
    nlp = spacy.blank("en")
    config = {"ontologies": {"F": "fish.obo"}, "sets": [], "strategy": "spans-first"}
    nlp.add_pipe("harmoniser", config=config | {"nested": True, "not_under": ["F:1"]})
    assert toy.found(nlp(TEXT)) == [OUTER, SPINE, SKELETON]


def test_harmonisers_that_share_a_matcher_have_their_own_branches():
    nlp = spacy.blank("en")
    toy.add_matcher(nlp, {"F": "fish.obo"})
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first", "under": "F:1"})
    nlp.add_pipe("harmoniser", "second", config={"strategy": "spans-first", "spans_key": "all"})
    doc = nlp(TEXT)
    assert (toy.found(doc), toy.found(doc, "all")) == ([FIN], [OUTER, SKELETON])


def test_explain_shows_nested_and_dropped_candidates():
    call = f"annotate --sets UBERON --nested --not-under {LIVER} --explain --to jsonl --text"
    result = run(call, "Hepatic cells and the retinal pigment epithelium")
    candidates = json.loads(result.stdout)["candidates"]
    assert {c["outcome"] for c in candidates if c["id"] == LIVER} == {"outside the chosen branches"}
    assert {c["outcome"] for c in candidates if "nested" in c["routes"]} == {"reported"}


@pytest.fixture
def declared():
    """A saved pipeline whose set F keeps to the branch F:1."""
    selection = Selection(branches=["F:1"])
    lexicon = compile_lexicon(read_ontology(Path("fish.obo")), {"F": SetRules()}, selection)
    lexicon.to_disk(Path("f.lexicon"))
    nlp = spacy.blank("en")
    toy.add_matcher(nlp, {"F": "f.lexicon"})
    nlp.add_pipe("harmoniser", config={"strategy": "spans-first"})
    nlp.to_disk("declared")
    return "annotate --model declared --to jsonl"


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("", ["F:2"]),
        ("--not-under F:3", ["F:2"]),
        ("--under F:0", ["F:2"]),
        ("--ontology F=fish.obo", ["F:2"]),
        ("--ontology F=one.obo", ["F:3"]),
    ],
)
def test_a_set_keeps_to_its_declared_branches(declared, options, ids):
    toy.write_obo(Path("one.obo"), {"F:3": "skeleton"})
    result = run(f"{declared} {options} --text", TEXT)
    assert [concept["id"] for concept in json.loads(result.stdout)["concepts"]] == ids


def test_a_branch_outside_the_declared_ones_needs_another_set(declared):
    result = run(f"{declared} --under F:3 --text fin")
    assert result.exit_code == 2 and "under another set name" in result.stderr


def write_tree(*sizes, root="T:0"):
    names = {root: "everything"} if root else {}
    for branch, size in enumerate(sizes, 1):
        names[f"T:{branch}"] = f"kind {branch}" + (f"\nis_a: {root}" if root else "")
        names |= {f"T:{branch}{i:04}": f"thing {branch} {i}\nis_a: T:{branch}" for i in range(size)}
    return toy.write_obo(Path("tree.obo"), names)


def list_warnings(name, path, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        load(sets=[], ontologies={name: path}, **options)("A thing.")
    return [str(each.message) for each in caught if each.category is UserWarning]


@pytest.mark.parametrize(("sizes", "root"), [((199, 19), "T:0"), ((199, 19, 180), "")])
def test_branches_of_another_kind_are_named_until_the_user_chooses(sizes, root):
    path = write_tree(*sizes, root=root)
    (message,) = list_warnings("T", path)
    assert "kind 1 (T:1, 200 terms)" in message and "kind 2 (T:2, 20 terms)" in message
    # By now the lexicon is in the cache.
    assert list_warnings("T", path) == [message]
    assert list_warnings("T", path, under="T:1") == list_warnings("T", path, not_under="T:2") == []


@pytest.mark.parametrize("sizes", [(80, 60, 40), (60, 12), (200, 3)])
def test_an_ordinary_or_small_tree_gets_no_warning(sizes):
    assert list_warnings("T", write_tree(*sizes)) == []


def test_imports_are_named_whether_reported_or_left_out():
    path = toy.write_obo(Path("mixed.obo"), {"A:1": "fin", "A:2": "gill", "B:1": "water"})
    (reported,), (left_out,) = list_warnings("MINE", path), list_warnings("A", path)
    assert "A (2), B (1)" in reported and "--ontology A=FILE" in reported
    assert left_out == "mixed.obo: A leaves out the terms that its file imports: B (1)."


@pytest.mark.parametrize(
    ("file", "roots"),
    [("hp", ["HP:0000118", "HP:0012823", "HP:0000005"]), ("go", ["GO:0005575"]), ("cl", [])],
)
def test_real_files_are_told_apart(data_folder, file, roots):
    messages = list_warnings("MINE", data_folder / "vocabularies" / f"{file}.obo.gz")
    assert len(messages) == bool(roots) and all(root in messages[0] for root in roots)


def test_workers_follow_the_choices_and_do_not_repeat_a_warning():
    toy.write_obo(Path("fish.obo"), FISH | {"B:1": "water"})
    Path("texts").mkdir()
    for number in range(3):
        write(f"texts/{number}.txt", "No caudal fin spine.")
    call = "annotate texts --ontology F=fish.obo --sets F --strategy spans-first --workers 2"
    result = run(f"{call} --nested --not-under F:1 --context --to tsv")
    header, *rows = (line.split("\t") for line in result.stdout.splitlines())
    assert result.stderr.count("Warning") == 1
    assert [row[header.index("negated")].lower() for row in rows] == ["true"] * 6
    assert "F:2" not in result.stdout


@pytest.mark.parametrize(
    "option", ["--nested", f"--under {EYE}", f"--not-under {EYE}", "--context"]
)
def test_a_job_is_not_resumed_with_other_choices(option):
    call = f"annotate {write('a.txt', 'The retina.')} --sets UBERON --output out/ --resume"
    assert run(f"{call} {option}").exit_code == run(f"{call} {option}").exit_code == 0
    result = run(call)
    assert result.exit_code == 2 and f"was written with {option.split()[0]}" in result.stderr


@pytest.mark.parametrize(
    ("content", "options", "set_name", "name"),
    [
        ("set\tid\twording\nCL\tMY:1\tzap", {}, "CL", "zap"),
        ("UBERON:x\tzap\nUBERON:x\tzip", {}, "UBERON", "zap"),
        (
            "id,wording,name\nMY:1,zip,\nMY:1,zap,Zapper",
            {"ontologies": {"F": "fish.obo"}},
            "F",
            "Zapper",
        ),
        ("MY:1\tzap", {"sets": "CL"}, "CL", "zap"),
        ("MESH:X1\tzap", {"sets": ["Disease", "CL"]}, "Disease", "zap"),
    ],
)
def test_a_synonym_adds_a_concept(content, options, set_name, name):
    with pytest.warns(UserWarning, match=rf"new.tsv, line \d: {set_name} has no") as caught:
        nlp = load(synonyms=write("new.tsv", content), **options)
    assert [each.category for each in caught].count(UserWarning) == 1
    assert [(m.set, m.name) for m in get_mentions(nlp("Two zaps."))] == [(set_name, name)]


def test_only_an_added_concept_needs_the_new_format():
    with pytest.warns(UserWarning):
        load_fish(synonyms=write("new.tsv", "F:70\tzap")).to_disk("added")
    load_fish(synonyms=write("new.tsv", "F:1\tzap")).to_disk("known")
    assert toy.found(spacy.load("added")("A zap.")) == [("zap", "F:70")]
    saved = (Path(name, "ontology_matcher", "cfg").read_text() for name in ("known", "added"))
    assert [json.loads(cfg)["format_version"] for cfg in saved] == [2, 3]


def test_a_new_concept_needs_a_set_and_must_not_be_obsolete():
    with pytest.raises(InputError, match="new.tsv, line 1: .* `set` column"):
        load(synonyms=write("new.tsv", "MY:1\tzap"))
    with pytest.raises(InputError, match="new.tsv, line 1: F:6 is not a live concept of F"):
        load_fish(synonyms=write("new.tsv", "F:6\tzap"))


@pytest.mark.parametrize("strategy", ["learned", "spans-first"])
def test_a_synonym_inside_a_longer_mention_needs_nested(strategy):
    options = {"synonyms": write("synonyms.tsv", "F:1\tfin"), "strategy": strategy}
    text, alone = "The caudal fin and a fin.", ("fin", "F:1")
    assert toy.found(load_fish(**options)(text)) == [FIN, alone]
    assert toy.found(load_fish(nested=True, **options)(text)) == [FIN, alone, alone]


CUES = "cue\tmeaning\nzilch\tnegated\n"


def is_negated(nlp, text):
    return [own["negated"] for own in get_attributes(nlp(text)).values()]


def test_cues_imply_context_and_are_saved():
    assert is_negated(load_fish(context=True), "Zilch skeleton. No spine.") == [False, True]
    load_fish(cues=write("cues.tsv", CUES)).to_disk("saved")
    Path("cues.tsv").unlink()
    assert is_negated(spacy.load("saved"), "Zilch skeleton. No spine.") == [True, True]
    result = run("annotate --model saved --context --to jsonl --text", "Zilch skeleton.")
    assert json.loads(result.stdout)["concepts"][0]["attributes"]["negated"]


def test_a_job_depends_on_what_its_cues_say_and_spares_their_file():
    call = f"annotate {write('a.txt', 'The retina.')} --sets UBERON --cues"
    cues = write("cues.tsv", CUES)
    assert run(f"{call} {cues} --output {cues}").exit_code == 2
    assert run(f"{call} {cues} --output out/").exit_code == 0
    assert run(f"{call} {Path(cues).absolute()} --output out/ --resume").exit_code == 0
    write(cues, CUES.replace("zilch", "nada"))
    assert run(f"{call} {cues} --output out/ --resume").exit_code == 2
