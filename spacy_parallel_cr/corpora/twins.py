"""Carry a corpus's mentions over to a twin set, which has the same things under other IDs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ..io.document import Document
from ..linking.dictionary import Dictionary
from ..mentions import Mention
from ..ontology.lexicon import Lexicon
from ..text.keys import stem_key
from ..text.tokenizer import Tokens

_MAX_SYMBOL_LENGTH = 7


def add_twin(
    documents: Sequence[Document],
    lexicons: Mapping[str, Lexicon],
    source: str,
    target: str,
    precedents: Iterable[Document],
) -> list[Document]:
    """Annotate for `target` what is annotated for `source`. A doubtful mention gets no ID.

    `precedents` are annotated for `target`, and settle which of its concepts a wording means.
    """
    ours, theirs = lexicons[source], lexicons[target]
    pairs = {_read(d, m) for d in documents for m in d.mentions if m.set == source and m.id}
    named = look_up_names(
        {text for text, _ in pairs} | {ours.name(i) for _, i in pairs}, target, theirs
    )
    usual: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, concept_id in (
        _read(d, m) for d in precedents for m in d.mentions if m.set == target
    ):
        usual[text.lower()][concept_id] += 1

    def translate(text: str, concept_id: str) -> str:
        numbers = map(theirs.find_current, ours.xrefs(ours.find_current(concept_id)))
        equivalent = [theirs.label(target, number)[0] for number in numbers if number >= 0]
        namesakes = equivalent + named[heading := ours.name(concept_id)]
        meant = sorted(named[text], key=lambda other: -usual[text.lower()][other])
        agreed = [i for i in meant if i in namesakes or i in usual[text.lower()] or not namesakes]
        # The corpus may have chosen a broader concept, and a few cross-references are wrong.
        stems = {stem_key(word) for word in f"{text} {heading}".replace(",", "").split()}
        akin = [i for i in equivalent if stems & theirs.name_stems(theirs.find_current(i))]
        same_name = [i for i in equivalent if i in named[heading]]
        is_spelt_out = len(text) > _MAX_SYMBOL_LENGTH and text[1:].islower()
        return next(iter(agreed + meant * is_spelt_out + same_name + akin), "")

    translated = {pair: translate(*pair) for pair in pairs}

    def annotate(document: Document) -> Document:
        found = defaultdict(set)
        for mention in document.mentions:
            if mention.set == source:
                found[mention.fragments].add(translated.get(_read(document, mention), ""))
        # The twin marks each member of a list by itself.
        added = [Mention(own, target, ids.pop() * (not ids)) for own, ids in found.items()]
        added = [mention._replace(name=theirs.name(mention.id)) for mention in added]
        sets = [*(document.sets or ()), target]
        return replace(document, mentions=sorted(document.mentions + added), sets=sets)

    return [annotate(d) if source in (d.sets or ()) else d for d in documents]


def _read(document: Document, mention: Mention) -> tuple[str, str]:
    return document.text[mention.start : mention.end], mention.id


def look_up_names(texts: Iterable[str], set_name: str, lexicon: Lexicon) -> dict[str, list[str]]:
    """The concepts that each whole text is a name of, closest first."""
    texts = sorted(texts)
    matches = Dictionary({set_name: lexicon}).match(list(map(Tokens, texts)), [set_name])
    return {
        text: [
            concept_id
            for mention in mentions
            if mention.length == len(text)
            for concept_id in (mention.id, *dict(mention.alternatives))
        ]
        for text, mentions in zip(texts, matches)
    }
