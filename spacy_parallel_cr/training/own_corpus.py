"""Turn a user's corpus and ontologies into what the training recipe takes."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, permutations, starmap
from pathlib import Path

from spacy.vocab import Vocab

from ..components.loading import BUNDLED, read_bundled_base
from ..corpora.coverage import OUTCOMES, Report, assign_sets
from ..errors import InputError, Note
from ..io.atomic import replacing
from ..io.decisions import FORMAT, name_log
from ..io.docbin import to_doc, write_docs
from ..io.document import UNTYPED, Document
from ..io.formats.terminal import render_table
from ..io.pairing import read_with_texts
from ..io.reviewed import is_unfinished
from ..io.streams import ReadOptions
from ..linking.nesting import lies_inside
from ..linking.spec import ADAPTER_SPEC
from ..mentions import group_by_set
from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.conventions import select_names
from ..ontology.lexicon import SUFFIX, Lexicon
from ..ontology.terms import Ontology, Term
from ..text.tokenizer import Tokenizer, Tokens
from .networks import Layout
from .recipe import FINAL, TrainingRecipe
from .runs import DEFAULT_CONFIG, Run

N_FOLDS = 5
N_EPOCHS = 12
BATCH_TOKENS = 1500
MIN_STEPS, MAX_STEPS = 150, 6000
# A PubTator file of this many documents is a corpus, which marks only the types that it has.
MIN_CORPUS_SIZE = 10


def read_corpus(
    path: Path,
    format_name: str | None,
    warn: Callable[[str], None],
    fail: Callable[[str], None],
    encoding: str | None = None,
) -> list[Document]:
    """The documents that have text. Of those under review, only what was decided is true."""
    if (log := name_log(path)).is_file():
        warnings.warn(f"{path} is under review, so its decisions are read: {log.name}.", Note, 1)
        path, format_name = log, None
    corpus = []
    sources = read_with_texts(path, format_name, warn, fail, ReadOptions(encoding))
    logs = {source.path.resolve() for source, _ in sources if source.format == FORMAT}
    for source, documents in sources:
        if any(name_log(own).resolve() in logs for own in (source.path, *source.path.parents)):
            continue
        own = [document for document in documents if document.text.strip() and not document.deleted]
        types = sorted({m.set or UNTYPED for document in own for m in document.mentions})
        is_corpus = source.format == "pubtator" and len(own) >= MIN_CORPUS_SIZE and types
        corpus += [replace(document, sets=types) for document in own] if is_corpus else own
    return corpus


def check_complete(documents: list[Document], path: Path) -> list[Document]:
    """Training from nothing takes every mention for right, and all other words for none."""
    for document in documents:
        if is_unfinished(document):
            raise InputError(
                f"{path}: the review of document {document.id!r} is not finished. Give --base "
                "bundled, which learns from single decisions, or export the finished documents."
            )
    return documents


def prepare_corpus(
    training: Sequence[Document], dev: Sequence[Document], ontologies: Mapping[str, Ontology]
) -> tuple[list[Document], list[Document], Report]:
    """Both parts with their mentions in annotation sets, and what became of the mentions."""
    documents, report = assign_sets(map(Document.name_sets, [*training, *dev]), ontologies)
    with_ids = {m.set for d in documents[: len(training)] for m in d.mentions if m.id}
    for document in documents:
        # A type that never has an ID is its own one concept.
        document.mentions = [
            m if m.set in with_ids else m._replace(id=m.set, name=m.set) for m in document.mentions
        ]
    training, dev = documents[: len(training)], documents[len(training) :]
    learnable = [
        (i, m.set)
        for i, d in enumerate(training)
        for m in d.mentions
        if _is_known(m.set, m.id, ontologies)
    ]
    if unused := sorted(ontologies.keys() - {name for _, name in learnable}):
        examples = sorted({m.id for document in training for m in document.mentions} - {""})[:3]
        raise InputError(
            f"The ontology {unused[0]} has none of the training corpus's IDs, such as "
            f"{', '.join(examples)}. Give the ontology that the corpus was annotated with."
        )
    if len({number for number, _ in learnable}) < N_FOLDS:
        raise InputError(f"Training needs at least {N_FOLDS} documents with text and mentions.")
    return training, dev, report


def _is_known(set_name: str, concept_id: str, ontologies: Mapping[str, Ontology]) -> bool:
    return concept_id in ontologies[set_name].terms if set_name in ontologies else bool(concept_id)


def render_report(report: Report) -> str:
    rows = [[name, *(str(report[name][key]) for key in OUTCOMES)] for name in sorted(report)]
    return render_table([["Set", *OUTCOMES], *rows], right_aligned=range(1, len(OUTCOMES) + 1))


def write_recipe(
    documents: Sequence[Document],
    ontologies: Mapping[str, Ontology],
    folder: Path,
    *,
    steps: int | None,
    workers: int,
) -> TrainingRecipe:
    """`documents` is from `prepare_corpus`. By default the steps suit their size."""
    if steps is None:
        n_tokens = sum(len(Tokens(document.text)) for document in documents)
        steps = min(max(N_EPOCHS * n_tokens // BATCH_TOKENS, MIN_STEPS), MAX_STEPS)
    # Folds are dealt in turn, so this gives each of them annotated documents.
    documents = sorted(documents, key=lambda document: not document.mentions)
    numbered = [
        replace(
            document,
            id=str(number),
            mentions=[
                m if _is_known(m.set, m.id, ontologies) else m._replace(id="")
                for m in document.mentions
            ],
        )
        for number, document in enumerate(documents)
    ]
    corpus, lexicons, tokenizer = folder / "train.spacy", folder / "lexicons", Tokenizer(Vocab())
    write_docs((to_doc(document, tokenizer) for document in numbered), corpus)
    by_set = sorted({**list_concepts(numbered), **ontologies}.items())
    with replacing(lexicons) as partial:
        # A set's name may not do for a file's.
        for number, (name, ontology) in enumerate(by_set):
            compile_set(name, ontology).to_disk(partial / f"{number:03}{SUFFIX}")
    encoder = BUNDLED / "concept_encoder" / "model"
    final = Run(DEFAULT_CONFIG, corpus, lexicons, folder / FINAL, steps, encoder=encoder)
    caps = replace(ADAPTER_SPEC.caps, keeps_longest=not any(map(_has_nested, documents)))
    spec = replace(ADAPTER_SPEC, caps=caps)
    return TrainingRecipe(final, N_FOLDS, workers, spec, read_bundled_base(), Layout())


def compile_set(name: str, ontology: Ontology) -> Lexicon:
    return compile_lexicon(ontology, {name: SetRules()}, select_names(ontology))


def _has_nested(document: Document) -> bool:
    pairs = (permutations(own, 2) for own in group_by_set(document.mentions).values())
    return any(starmap(lies_inside, chain(*pairs)))


def list_concepts(documents: Sequence[Document]) -> dict[str, Ontology]:
    """Each set's annotated concepts, named by their commonest wording.

    The names are not looked for: the harmoniser remembers wordings, and knows their worth.
    """
    names: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for document in documents:
        for mention in filter(lambda m: m.id, document.mentions):
            words = " ".join(document.text[start:end] for start, end in mention.fragments)
            names[mention.set][mention.id][" ".join((mention.name or words).split())] += 1
    return {
        name: Ontology(
            {
                i: Term(i, wordings.most_common(1)[0][0], searched=False)
                for i, wordings in concepts.items()
            },
            {"file": "the training corpus"},
        )
        for name, concepts in names.items()
    }
