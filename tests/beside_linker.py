"""A script: scispaCy's real EntityLinker beside us, in a process that has imported neither.

Its argument says which to set up first, and it prints what `kb_ents` gives at each stage.
Imports are inside functions because their order is under test.
"""

import json
import sys

import spacy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

TEXT = "The retina, the liver and the kidney of the patient"
# The linker does not know the kidney, and we do not know the patient.
CUIS = {"retina": "C0035298", "liver": "C0023884", "patient": "C0030705"}


def make_generator():
    """A stand-in that looks names up exactly: scispaCy cannot build its index on Python 3.11."""
    from scispacy.candidate_generation import CandidateGenerator, MentionCandidate
    from scispacy.linking_utils import Entity, KnowledgeBase

    class ExactGenerator(CandidateGenerator):
        def __init__(self):
            self.kb = KnowledgeBase([Entity(cui, name, []) for name, cui in CUIS.items()])

        def __call__(self, texts, k):
            known = self.kb.alias_to_cuis
            return [[MentionCandidate(c, [t], [1.0]) for c in known.get(t, ())] for t in texts]

    return ExactGenerator()


def make_linker():
    from scispacy.linking import EntityLinker

    return EntityLinker(candidate_generator=make_generator())


def make_pipeline(*names):
    """The ruler stands for scispaCy's `ner`."""
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"label": "ENTITY", "pattern": word} for word in ("retina", "patient")])
    configs = {
        "harmoniser": {"sets": ["UBERON"]},
        "scispacy_linker": {"candidate_generator": {"@misc": "exact_generator"}},
    }
    for name in names:
        nlp.add_pipe(name, config=configs[name])
    return nlp


def read_best(doc):
    return {
        key: {span.text: span._.kb_ents[0][0] if span._.kb_ents else None for span in spans}
        for key, spans in {"ents": doc.ents, **doc.spans}.items()
    }


def read_docbin(data):
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


def run(first):
    seen = {}
    spacy.registry.misc.register("exact_generator", func=make_generator)
    linker = make_linker() if first == "scispacy" else None
    assert "spacy_parallel_cr" not in sys.modules
    doc = make_pipeline("harmoniser")(TEXT)
    assert ("scispacy" in sys.modules) == (first == "scispacy")
    linker = linker or make_linker()
    seen["not yet linked"] = [read_best(doc)]
    seen["linked by a call"] = [read_best(linker(doc))]
    for names in ("harmoniser", "scispacy_linker"), ("scispacy_linker", "harmoniser"):
        nlp = make_pipeline(*names)
        # This comes first, so that none of our components has run here since the linker was made.
        docs = list(nlp.pipe([TEXT], n_process=2))
        stages = [read_best(docs[0])]
        doc = nlp(TEXT)
        as_bytes, as_docbin = doc.to_bytes(), DocBin(docs=[doc], store_user_data=True).to_bytes()
        make_linker()
        docs = [doc, Doc(Vocab()).from_bytes(as_bytes), read_docbin(as_docbin)]
        seen[f"{names[1]} last"] = [*stages, *map(read_best, docs)]
    return seen


if __name__ == "__main__":
    print(json.dumps(run(sys.argv[1])))
