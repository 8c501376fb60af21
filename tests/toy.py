"""Two made-up ontologies, a corpus that uses them, and ways to build small pipelines on them."""

import re

import spacy
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import Adam

from spacy_parallel_cr import Mention, get_mentions, set_mentions

TAGGERS = ["span_tagger", "id_tagger"]
NAMES = {
    "ORGAN": {"ORGAN:1": "retina", "ORGAN:2": "optic nerve", "ORGAN:3": "liver"},
    "GENE": {"GENE:1": "Pax6", "GENE:2": "sonic hedgehog protein"},
}
# "hepatic" is no name, so only the taggers can find it. The last "liver" is no mention.
CORPUS = [
    "[Pax6|GENE:1] is expressed in the [retina|ORGAN:1].",
    "The [optic nerve|ORGAN:2] leaves the [retina|ORGAN:1] early.",
    "We found [sonic hedgehog protein|GENE:2] in the [liver|ORGAN:3].",
    "No [hepatic|ORGAN:3] cell had [Pax6|GENE:1]-positive nuclei.",
    "Mice were fed chopped liver daily.",
]
ENCODER = {
    "@architectures": "spacy_parallel_cr.HashCNN.v1",
    "width": 32,
    "embed_width": 16,
    "rows": 500,
    "dilations": [1, 2],
    "word_dropout": 0.0,
}
LISTENER = {
    "@architectures": "spacy.Tok2VecListener.v1",
    "width": 32,
    "upstream": "concept_encoder",
}
ARCHITECTURES = {
    "span_tagger": "spacy_parallel_cr.SpanTagger.v1",
    "id_tagger": "spacy_parallel_cr.IdTagger.v1",
}


def parse(marked):
    """The text and the mentions of a line such as "the [retina|ORGAN:1]"."""
    text, mentions = "", []
    for before, words, concept_id in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", marked, re.S):
        text += before + words
        if words:
            fragment = len(text) - len(words), len(text)
            mentions.append(Mention((fragment,), concept_id.partition(":")[0], concept_id))
    return text, mentions


TEXTS = [parse(line)[0] for line in CORPUS]


def write_obo(path, names):
    """`names` maps each ID to its name, which further lines of the stanza may follow."""
    stanzas = (f"[Term]\nid: {concept_id}\nname: {name}\n" for concept_id, name in names.items())
    path.write_text("\n".join(stanzas), encoding="utf-8")
    return path


def blank():
    tokenizer = {"@tokenizers": "spacy_parallel_cr.Tokenizer.v1"}
    return spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})


def add_tagger(nlp, name, encoder=ENCODER, **config):
    model = {"@architectures": ARCHITECTURES[name], "tok2vec": encoder}
    nlp.add_pipe(name, config={"model": model, **config})
    return nlp.get_pipe(name)


def add_matcher(nlp, ontologies, **config):
    matcher = nlp.add_pipe("ontology_matcher", config=config)
    for set_name, path in ontologies.items():
        matcher.add_ontology(set_name, path)
    return matcher


def make_examples(nlp, lines=CORPUS, sets=None):
    examples = []
    for text, mentions in map(parse, lines):
        reference = nlp.make_doc(text)
        set_mentions(reference, mentions, sets=sets)
        examples.append(Example(nlp.make_doc(text), reference))
    return examples


def overfit(nlp):
    fix_random_seed(0)
    examples = make_examples(nlp)
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.02)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    return nlp


def found(doc, key="concepts"):
    """Each mention's text and ID, in text order."""
    return [(doc.text[m.start : m.end], m.id) for m in get_mentions(doc, key)]


def describe(doc):
    """All that a user can read from the Doc's entities and span groups."""
    return {
        key: [
            (
                (span.start_char, span.end_char, span.label_, span.kb_id_),
                (span._.concept_name, span._.concept_score, span._.concept_source),
                (span._.fragments, span._.kb_ents),
            )
            for span in spans
        ]
        for key, spans in {"ents": doc.ents, **doc.spans}.items()
    }
