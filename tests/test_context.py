"""Negation, doubt and relatives, through the component `concept_context`."""

import random
import re
import time

import pytest
import spacy
from spacy.tokens import DocBin

import spacy_parallel_cr
from spacy_parallel_cr import InputError, Mention, get_attributes, get_mentions, set_mentions

FLAGS = {"n": "negated", "u": "uncertain", "f": "family"}
PLAIN = {"negated": False, "uncertain": False, "family": False}
NEGATED = PLAIN | {"negated": True}
# {nf:seizures} is a mention that is negated and said of a relative. ~ marks the gap in one.
MARKED = re.compile(r"\{(?:([nuf]+):)?([^}]*)\}")

NEGATION = [
    "She has no {n:seizures} or {n:ataxia}, but {scoliosis} is present.",
    "There was no {n:fever}, {n:rash}, {n:cough}, or {n:vomiting}.",
    "He denies {n:fever}, {n:chills} and {n:night sweats}.",
    "No {n:murmurs}, {n:rubs}, {n:gallops}",
    "She has neither {n:ptosis} nor {n:ataxia}.",
    "She did not have {n:seizures}, nor did she have {n:ataxia}.",
    "Neither {n:ptosis} nor {n:ataxia} was seen.",
    "He doesn't have {n:seizures} and isn’t {n:ataxic}.",
    "She does not currently have {n:seizures}, {n:ataxia} and {n:ptosis}.",
    "She has never had {n:seizures}.",
    "We have not observed {n:seizures}.",
    "He was not found to have {n:scoliosis}.",
    "No {n:seizures}, {n:ataxia} and {n:ptosis} were observed.",
    "{Cleft lip} without {n:cleft palate}.",
    "The scan was negative for {n:hydrocephalus} and positive for {atrophy}.",
    "No other signs (such as {n:ptosis} or {n:ataxia}) were found.",
    "No other signs, e.g. {n:ptosis}, were found.",
    "No findings suggestive of {n:pneumonia}.",
    "No patient had {n:ataxia}.",
    "None of the patients with {epilepsy} had {n:ataxia}.",
    "No {n:chest pain} during {exercise}, {n:dyspnea} or {n:syncope}.",
    "She is {n:seizure}-free and non-{n:dysmorphic} with {ptosis}.",
    "Denies: {n:fever}, {n:cough}.",
    "The following were absent: {n:ptosis}, {n:ataxia} and {n:tremor}.",
    "(-) {n:fever}, (+) {cough}",
    "THERE IS NO {n:EFFUSION} OR {n:PNEUMOTHORAX}.",
]
AFTER_THE_MENTION = [
    "{n:Seizures} were not observed.",
    "{n:Seizures}, {n:ataxia} and {n:ptosis} were absent.",
    "{n:Hearing loss} has never been reported in this condition.",
    "{n:Epilepsy} was ruled out by EEG.",
    "{Ptosis} was present, but {n:ataxia} was not.",
    "{Ptosis} was present and {n:ataxia} was absent.",
    "{Ptosis} present, {n:ataxia} absent.",
    "She had {ptosis}, and {n:fever} and {n:rash} were absent.",
    "She had {ptosis}, {ataxia} and {tremor}; {n:seizures} were denied.",
    "In patients with {epilepsy}, {n:ataxia} was absent.",
    "Patients with {diabetes} were excluded.",
    "{n:Ataxia} was not a feature.",
    "{Ptosis}, {n:seizures} (absent), {ataxia}",
    "{Ataxia} was not noted until the age of five.",
    "Testing for {n:fragile X syndrome} was negative.",
]
ENDS_OF_SCOPE = [
    "No {n:seizures}. {Ataxia} is present.",
    "No {n:seizures}; {ataxia} since birth.",
    "She had no {n:seizures} and {ataxia} was mild.",
    "She had no {n:seizures} and developed {ataxia}.",
    "No {n:seizures}, {ataxia} is present.",
    "No {n:fever}, has {cough}.",
    "No {n:ptosis}, mild {ataxia}.",
    "No {n:ptosis} or {n:strabismus}, {high palate}.",
    "She had {ptosis}, no {n:seizures}, and {ataxia}.",
    "He could not walk and had {ataxia}.",
    "He was not able to sit, with {hypotonia} and {tremor}.",
    "No abnormality other than {scoliosis}.",
    "Patients without {n:seizures} had {ataxia}.",
    "In the absence of {n:fever}, she had {seizures}.",
    "Although she had no {n:fever}, {seizures} recurred.",
    "No {n:seizures} with {fever}.",
    "Without treatment, {seizures} progressed.",
    "No {n:fever} was noted with the {seizures}.",
    "He does not attend school because of {seizures}.",
    "No trigger for her {seizures} was found.",
    "{Ptosis} (no {n:diplopia}) and {ataxia}.",
    "No {n:seizures}, possible {u:ataxia}.",
    "No {n:seizures} were reported and {ataxia} and {ptosis} were mild.",
    "He had {ptosis}, {lax knees} without {n:dislocation}, {scoliosis} and {ataxia}.",
    "A boy with no medical history presenting with {seizures}.",
    "The {seizures} were not due to an injury.",
    "The cause of her {ataxia} was not found.",
    "The scan showed a {cyst} not seen before.",
    "Mice lacking Pax6 develop {cataract}.",
]
LAYOUT = [
    "- no {n:seizures}\n- {ataxia}\n- {ptosis}",
    "1. No {n:seizures}\n2. {Ataxia}",
    "1) no {n:seizures} 2) {ataxia}",
    "• no {n:seizures} • {ataxia}",
    "No {n:seizures}\n{Ataxia}\n{Ptosis}",
    "no {n:seizures}\n{ataxia}\n{ptosis}",
    "No {n:seizures}\r\n\r\n{ataxia} is present.",
    "She has no history of\n{n:seizures} or {n:ataxia}.",
    "She has no {n:seizures},\n{n:ataxia} or\r\n{n:ptosis}.",
    "There was no evidence of\n{n:Marfan syndrome}.",
    "There was no sign of any further\n{n:weakness} or {n:ataxia}.",
    "- no {n:seizures} or recent\n  {n:falls}\n- {ataxia}",
    "{n:Seizures}: no\n{n:Ataxia}: absent\n{Ptosis}: yes\n{n:Fever} - denied",
    "{n:seizures}: no\n{ataxia}: yes\n{n:tremor}: none reported",
    "{n:Seizures}: no, {Ptosis}: yes, {n:Ataxia}: not present; {Tremor}: mild",
    "{n:Seizures}: No {Ptosis}: Yes {n:Ataxia}: No",
    "{n:Seizures}: No. {Ptosis}: Yes.",
    "{n:Seizures}: no\nHistory of {ataxia}",
    "{n:Seizures}? No\n{Ptosis}? Yes",
    "{n:Seizures}\tNo\n{Ptosis}\tYes",
    "| {n:Seizures} | no |\n| {Ptosis} | yes |",
    "{n:Seizures}: N\n{Ptosis}: Y\n{u:Ataxia}: unknown\n{n:Tremor}: -\n{Rash}: +",
    "{n:Seizures}:\n  none\n{Ptosis}:\n  left",
    "{n:Fever}, {n:chills}: patient denies",
    "{Eyes}: no {n:ptosis}\n{Spine}: {scoliosis}",
    "{Eyes}: No {n:ptosis} {Spine}: {scoliosis}",
    "{Ptosis}: left, not right",
    "Negative for:\n- {n:fever}\n- {n:cough}\nPositive for:\n- {rash}",
    "Denies:\n{n:fever}\n{n:cough}\n\n{Rash} on the arm",
    "[ ] {n:seizures}\n[x] {ptosis}",
]
LOOKALIKES = [
    "She has not only {seizures} but also {ataxia}.",
    "There was no change in {seizures}.",
    "There was no increase in the frequency of {seizures}.",
    "Gram-negative {sepsis} and gram negative {meningitis}.",
    "{Seizures} did not respond to {valproate}.",
    "The drug did not improve {ataxia}.",
    "{Cleft lip} with or without {cleft palate}.",
    "{Seizures} are not uncommon.",
    "{Ataxia} was found (data not shown).",
    "Patient no. 3 had {ataxia}.",
    "In May she had {seizures}, and on May 3 {ataxia}.",
    "Nitric oxide (NO) rose, and NO caused {vasodilation}.",
    "Non-small cell {lung cancer} and ER-negative {breast cancer}.",
    "Negative regulation of {apoptosis}.",
    "He was never free of {seizures}.",
    "No surgery was needed for {scoliosis}.",
    "No doubt she has {ataxia}.",
]
NAMES = [
    "She has {ptosis}, {absent reflexes} and {ataxia}.",
    "He has {no speech}, {ataxia} and {lack of sweating} or {tremor}.",
    "{Ptosis} was seen and {reflexes were absent}.",
    "{Ptosis} and {reflexes~ were ~absent}.",
    "The {n:liver~ was not ~enlarged}.",
    "His {ears were low-set} and the {liver was enlarged}.",
    "She has no {n:ptosis} and her {ears were low-set}.",
    "The {ears~ were not small but ~low-set}.",
    "There was no {n:increase in tone}.",
    "There is no {n:lack of sweating}.",
    "She {denies} {n:fever}. Her {older brother} has {f:gout}.",
]
DOUBT = [
    "She has {ptosis} and possible {u:ataxia}.",
    "She has probable {u:ataxia}, {ptosis} and {scoliosis}.",
    "Possible {u:seizures} or {u:syncope}.",
    "{u:Epilepsy} was suspected.",
    "{u:Ataxia} cannot be ruled out.",
    "{u:Ataxia} could not be excluded, but {ptosis} is present.",
    "{u:Ataxia} cannot be entirely ruled out.",
    "{Ptosis}, likely due to {u:myasthenia}.",
    "We can't rule out {u:ataxia}.",
    "{u:Ataxia} was not ruled out.",
    "Rule out {u:pneumonia}.",
    "She may have {u:ataxia}.",
    "{u:Ataxia} may be present.",
    "{Opacity} is suggestive of {u:pneumonia}.",
    "Children with suspected {u:epilepsy} had {ataxia}.",
    "{Ptosis}, ?{u:ataxia}",
    "{Ptosis} and {u:ataxia} (possible)",
    "{u:Seizures}: possible\n{Ptosis}: yes",
    "Differential diagnosis:\n1. {u:Epilepsy}\n2. {u:Syncope}\nPlan: treat {fever}",
    "Possible {u:ataxia} without {n:tremor}.",
]
RELATIVES = [
    "Her father had {f:seizures}. She has {ptosis} and possible {u:ataxia}.",
    "Her father had {f:seizures} and she has {ptosis}.",
    "Her mother has {f:epilepsy}, and she has {ptosis}.",
    "Her father had {f:seizures}. He also had {f:ataxia}. She has {ptosis}.",
    "The proband's father was {f:tall}, and he had {f:myopia}.",
    "His father has {f:ataxia}. He has {ptosis}.",
    "Her mother had {f:seizures} when she had {f:fever}.",
    "His brother had {f:seizures} but no {nf:ataxia}, while the patient has {ptosis}.",
    "The patient's maternal uncle died of {f:cardiomyopathy}.",
    "The mother of the proband had {f:ptosis} as a child and later {f:ataxia}.",
    "Her mother and two aunts have {f:ptosis}.",
    "Her brother was noted to have {f:ataxia}.",
    "Her sister, who has {f:epilepsy}, also has {f:ataxia}.",
    "She has a brother with {f:autism} and {f:epilepsy}.",
    "She has {ptosis} and a cousin who has {f:epilepsy}.",
    "The boy, whose father had {f:epilepsy}, presented with {ataxia}.",
    "A boy with a family history of {f:epilepsy} presented with {ataxia}.",
    "There is no family history of {nf:seizures} or {nf:ataxia}.",
    "Family history is notable for {f:gout} in her father and {f:asthma}.",
    "Family history was unremarkable and examination showed {ptosis}.",
    "Neither parent has {nf:ptosis}.",
    "{f:Seizures} and {f:ataxia} were present in her father.",
    "There is a history of {f:seizures} in a maternal uncle.",
    "{f:Deafness} runs in the family.",
    "{f:Epilepsy} (father), {ptosis}",
    "Mother: {f:diabetes}\nPatient: {ptosis}",
    "She was born to a mother with {f:diabetes} and had {hypotonia}.",
    "Pregnancy was complicated by maternal {f:diabetes} and {polyhydramnios}.",
    "Her mother reports having {f:migraine}.",
    "Her mother reports that her brother has {f:seizures}.",
    "Unlike her sister, she has {ptosis}.",
    "The patient and her mother have {ptosis}.",
    "She has {ptosis}, as seen in her mother.",
    "She inherited {ptosis} from her father.",
    "We describe two brothers with {ataxia}.",
    "{Ataxia} in two siblings",
    "This gene family causes {ataxia}, and sister chromatids cause {aneuploidy}.",
]
REPORTERS = [
    "Her mother reports that she has {seizures}.",
    "His parents noticed {ataxia}.",
    "His parents had first noticed {ataxia} at two years.",
    "Her mother and father have noted {tremor}.",
    "Her mother, a nurse, noticed {ptosis}.",
    "Mom denies {n:fever}.",
    "The parents did not report {n:seizures}.",
    "His parents were concerned about {speech delay}.",
    "According to her mother, {seizures} began at two.",
    "Per mother, {seizures} began at two.",
    "By the mother's report there was {ataxia}.",
    "The mother says that her son has {seizures}.",
    "He was brought in by his mother with {fever}.",
    "She came with her father, who described {seizures}.",
    "She lives with her mother and has {epilepsy}.",
    "A girl was born to healthy parents with {hypotonia} and {ptosis}.",
    "The second son of consanguineous parents presented with {ataxia}.",
    "The boy, born to unrelated parents, had {seizures}.",
    "Her parents are healthy. {Ataxia} began at two.",
]
SECTIONS = [
    "Family history: {f:epilepsy}, {f:gout}.\nExamination: {ptosis}",
    "Family history: {f:epilepsy}. She has {ptosis}.",
    "Family history: none. {Ptosis} was seen.",
    "Family history: negative\n{Seizures}: yes",
    "FAMILY HISTORY:\n- {f:epilepsy}\n- no {nf:gout}\n\n{Ptosis} was seen.",
    "Family History\n\n{f:Epilepsy}. {f:Gout}.\nPhysical Examination\n{Ptosis}.",
    "Family history:\n{f:Epilepsy}: yes\nCancer: none\n{f:Gout}: uncle\nNeuro: {ataxia}",
    "Family history:\nMother has {f:gout}. She also has {f:asthma}.\nPlan: treat {fever}",
    "FH: {f:diabetes}\nPMH: {asthma}",
]
EXAMPLES = [
    *NEGATION,
    *AFTER_THE_MENTION,
    *ENDS_OF_SCOPE,
    *LAYOUT,
    *LOOKALIKES,
    *NAMES,
    *DOUBT,
    *RELATIVES,
    *REPORTERS,
    *SECTIONS,
]


def make_pipeline(*terms, **config):
    nlp = spacy.blank("en")
    if terms:
        ruler = nlp.add_pipe("entity_ruler")
        ruler.add_patterns([{"label": "SIGN", "pattern": term, "id": term} for term in terms])
    nlp.add_pipe("concept_context", config=config)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return make_pipeline()


def unmark(marked):
    """The text, and the attributes that each of its mentions should get."""
    text, expected = "", {}
    pieces = MARKED.split(marked)
    for before, flags, mention in zip(pieces[::3], pieces[1::3], pieces[2::3]):
        text += before
        parts = []
        for part in mention.split("~"):
            parts.append((len(text), len(text) + len(part)))
            text += part
        expected[tuple(parts[::2])] = {name: key in (flags or "") for key, name in FLAGS.items()}
    return text + pieces[-1], expected


def annotate(nlp, text, places):
    doc = nlp.make_doc(text)
    set_mentions(doc, [Mention(place, "HP") for place in places])
    return {key[0]: attributes for key, attributes in get_attributes(nlp(doc)).items()}


def list_attributes(spans):
    return [span._.concept_attributes for span in spans]


@pytest.mark.parametrize("marked", EXAMPLES)
def test_examples(nlp, marked):
    text, expected = unmark(marked)
    assert annotate(nlp, text, expected) == expected


def test_mentions_that_share_a_fragment(nlp):
    places = [((3, 9), (21, 25)), ((13, 25),)]
    assert [*annotate(nlp, "No palmar or plantar pits.", places).values()] == [NEGATED, NEGATED]


def test_a_paragraph_is_read_alike_among_any_others(nlp):
    choose = random.Random(0)
    # A pronoun may be read by the patient's sex, which earlier paragraphs tell.
    alone = [marked for marked in EXAMPLES if marked not in (*RELATIVES, *SECTIONS)]
    for _ in range(30):
        text, expected = unmark("\n\n".join(choose.sample(alone, 8)))
        assert annotate(nlp, text, expected) == expected, text


def test_any_jumble_of_words_gets_three_answers_for_each_mention(nlp):
    choose = random.Random(0)
    words = re.findall(r"\w+|\W", " ".join(unmark(marked)[0] for marked in EXAMPLES))
    for _ in range(400):
        text = " ".join(choose.choices(words, k=choose.randint(1, 40))) + "x"
        starts = choose.choices(range(len(text)), k=3)
        places = {((start, min(start + choose.randint(1, 15), len(text))),) for start in starts}
        found = annotate(nlp, text, places)
        assert found.keys() == places
        assert all(own.keys() == PLAIN.keys() for own in found.values())


@pytest.mark.parametrize(
    "piece", ["no a, ", "a absent ", "(no ", "her father ", "a: no ", "no a\n"]
)
def test_time_is_linear(nlp, piece):
    def measure(count):
        doc = nlp.make_doc(piece * count)
        set_mentions(doc, [Mention(((0, 1),), "HP")])
        start = time.process_time()
        nlp(doc)
        return time.process_time() - start

    assert measure(8000) < 30 * measure(1000)


def test_entities_of_another_component_stay_as_they_are_and_keep_attributes_in_a_docbin():
    nlp = make_pipeline("fever", "cough")
    doc = nlp("No fever, but a cough.")
    (saved,) = (
        DocBin().from_bytes(DocBin(store_user_data=True, docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    )
    for each in doc, saved:
        assert [(e.text, e.label_, e.id_) for e in each.ents] == [
            ("fever", "SIGN", "fever"),
            ("cough", "SIGN", "cough"),
        ]
        assert list_attributes(each.ents) == [NEGATED, PLAIN]
        assert [*get_attributes(each).values()] == [NEGATED, PLAIN]
        assert not each.spans


def test_a_text_without_mentions(nlp):
    assert [doc.user_data for doc in nlp.pipe(["", "No fever."])] == [{}, {}]


@pytest.fixture(scope="module")
def genes():
    nlp = spacy_parallel_cr.load(sets="Gene")
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "SIGN", "pattern": "fever"}])
    nlp.add_pipe("concept_context")
    return nlp


def test_our_mentions_keep_their_attributes_beside_other_entities(genes):
    doc = genes("Human tumours had no BRCA1 mutation. Her father had fever.")
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    gene = NEGATED | {"taxon": "NCBITaxon:9606"}
    for each in doc, *DocBin().from_bytes(data).get_docs(genes.vocab):
        assert list_attributes(each.ents) == [gene, PLAIN | {"family": True}]
        assert list_attributes(each.spans["concepts"]) == [gene]


def test_mentions_that_are_no_entities(genes, monkeypatch):
    monkeypatch.setattr(genes.get_pipe("harmoniser"), "flattens", False)
    doc = genes("Human tumours had no BRCA1 mutation.")
    (mention,) = get_mentions(doc)
    assert not doc.ents
    assert get_attributes(doc)[mention.key]["negated"]


def test_each_group_of_mentions_is_read_even_if_it_was_filtered(nlp):
    doc = nlp.make_doc("No fever or cough")
    mentions = [Mention(((3, 8),), "HP"), Mention(((12, 17),), "HP")]
    for key in "concepts", "others":
        set_mentions(doc, mentions, key)
    doc.spans["concepts"] = list(doc.spans["concepts"])[1:]
    nlp(doc)
    assert list_attributes(doc.spans["concepts"]) == [NEGATED]
    assert list_attributes(doc.spans["others"]) == [NEGATED, NEGATED]


def test_it_names_its_attributes(nlp):
    assert nlp.get_pipe("concept_context").attribute_names == ["negated", "uncertain", "family"]


@pytest.fixture
def cue_file(tmp_path):
    path = tmp_path / "cues.csv"
    rows = ["Cue,Meaning,Position", "sans,negated,", "has|have remitted,Negated,after"]
    rows += ["stepson,family,", "possible,ignore,", "save,stop,", "peut-e\u0302tre,uncertain,"]
    path.write_text("\n".join(rows), "utf-8")
    return path


@pytest.mark.parametrize(
    "marked",
    [
        "Sans {n:fever}, and no {n:cough}.",
        "{n:Seizures} have remitted completely this year.",
        "Her stepson has {f:gout}.",
        "Possible {ataxia}.",
        "Peut-être {u:ataxia}.",
        "No signs save {ptosis}.",
    ],
)
def test_a_users_cues_are_added_to_ours_and_overrule_them(nlp, cue_file, marked):
    text, expected = unmark(marked)
    assert annotate(make_pipeline(cues=str(cue_file)), text, expected) == expected
    assert annotate(nlp, text, expected) != expected


def test_a_saved_pipeline_does_not_need_the_file(cue_file, tmp_path):
    nlp = make_pipeline(cues=[str(cue_file)])
    nlp.to_disk(tmp_path / "saved")
    cue_file.unlink()
    for loaded in spacy.load(tmp_path / "saved"), make_pipeline().from_bytes(nlp.to_bytes()):
        assert [*annotate(loaded, "sans fever", [((5, 10),)]).values()] == [NEGATED]


@pytest.mark.parametrize(
    ("saved", "message"),
    [('{"format_version": 2}', "format version 2"), ('{"format_vers', "damaged")],
)
def test_saved_cues_that_cannot_be_read(nlp, tmp_path, saved, message):
    nlp.to_disk(tmp_path)
    (tmp_path / "concept_context" / "cfg").write_text(saved)
    with pytest.raises(InputError, match=f"concept_context.cfg.* {message}"):
        spacy.load(tmp_path)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (None, ": no such cue file"),
        ("sans\tnegated\n", ": the file needs a header"),
        ("cue\tmeaning\nsans\tnegated\nohne\tnein\n", ", line 3: the meaning is 'nein'. Choose"),
        ("cue\tmeaning\tposition\nsans\tnegated\tleft\n", ", line 2: the position is 'left'"),
        ("cue\tmeaning\n\tnegated\n", ", line 2: expected the words of a cue"),
        (f"cue\tmeaning\n{'a|b ' * 20}\tnegated\n", ", line 2: this cue has over 1000 wordings"),
    ],
)
def test_a_bad_cue_file_is_named_with_its_line(tmp_path, contents, message):
    path = tmp_path / "cues.tsv"
    if contents:
        path.write_text(contents)
    with pytest.raises(InputError, match=re.escape(f"{path}{message}")):
        make_pipeline(cues=str(path))
