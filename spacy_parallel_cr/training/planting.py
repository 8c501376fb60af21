"""Made-up lessons in paraphrase: synonyms that a lexicon is not told of, planted in real texts.

Corpora have few paraphrases, and none of most ontologies. Synonyms are paraphrases by the
thousand, and need no annotator.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from ..io.document import Document
from ..mentions import Mention
from ..ontology.compiler import SetRules, compile_lexicon
from ..ontology.conventions import select_names
from ..ontology.lexicon import Lexicon
from ..ontology.selection import CAPITALISED
from ..ontology.terms import Ontology, Scope, Term
from ..text.content import COPULAS

# The key of a document's meta which says that only its mentions are judged, and not the rest.
IS_PLANTED = "is_planted"
# The shares of names that the lexicon lacks, and of concepts.
HIDDEN_NAMES, HIDDEN_CONCEPTS = 0.25, 0.05
# How often a hidden name is planted, if the concept has one.
PARAPHRASE_SHARE = 0.6
MAX_WORDS = 5
LIST_LENGTHS = (1, 1, 2, 3, 4)
COORDINATED_SHARE = 0.5
# How often a name that stands alone becomes a clause: "liver was enlarged".
CLAUSE_SHARE = 0.4
# How many of those are written as in a form: "liver: enlarged".
FORM_SHARE = 0.15
# What may follow its verb.
ADVERBS = ("", "", "", "", "", "not", "also", "very", "slightly", "markedly")
MAX_CARRIERS = 1_000

Wording = tuple[str, str]  # with the concept's ID


class Planter:
    def __init__(self, name: str, ontology: Ontology) -> None:
        self.name, self._random = name, Random(0)
        self._known: dict[str, list[str]] = {}
        self._hidden: dict[str, list[str]] = {}
        self._children = ontology.list_children()
        self._parents = {i: list(term.parents) for i, term in ontology.terms.items()}
        live = (term for term in ontology.terms.values() if term.name and not term.obsolete)
        rest = replace(ontology, terms={term.id: self._hide_names(term) for term in live})
        self.lexicon: Lexicon = compile_lexicon(rest, {name: SetRules()}, select_names(rest))
        # Concepts that people write about have several names.
        self._pool = [i for i, own in self._known.items() for _ in [*own, *self._hidden[i]][:6]]

    def _hide_names(self, term: Term) -> Term:
        names = [(term.name, Scope.EXACT), *term.synonyms]
        is_gone = term.id not in self._children and self._random.random() < HIDDEN_CONCEPTS
        hidden = [n for n in names if is_gone or self._random.random() < HIDDEN_NAMES]
        known = [name for name in names if name not in hidden]
        self._known[term.id], self._hidden[term.id] = _tidy(known), _tidy(hidden)
        if not known:
            return replace(term, searched=False)
        return replace(term, name=known[0][0], synonyms=tuple(known[1:]))

    def plant_all(self, documents: Sequence[Document], carrier_set: str) -> Iterator[Document]:
        carriers = [document for document in documents if carrier_set in (document.sets or ())]
        for carrier in self._random.sample(carriers, min(len(carriers), MAX_CARRIERS)):
            yield self._plant(carrier, [m for m in carrier.mentions if m.set == carrier_set])

    def _plant(self, carrier: Document, slots: Sequence[Mention]) -> Document:
        """The carrier's text, with a list of related concepts in the place of each slot."""
        planted, position = Document(carrier.id, sets=[self.name], meta={IS_PLANTED: True}), 0
        for slot in sorted(slots):
            if slot.start >= position:
                planted.text += carrier.text[position : slot.start]
                self._append_list(planted, list(self._draw_list()))
                position = slot.end
        planted.text += carrier.text[position:]
        return planted

    def _draw_list(self) -> Iterator[Wording]:
        choose, drawn = self._random.choice, set()
        concept_id = choose(self._pool)
        for _ in range(choose(LIST_LENGTHS)):
            known, hidden = self._known.get(concept_id), self._hidden.get(concept_id)
            is_hidden = hidden and self._random.random() < PARAPHRASE_SHARE
            if concept_id not in drawn and (names := hidden if is_hidden else known or hidden):
                drawn.add(concept_id)
                yield choose(names), concept_id
            # A sibling, a cousin, or any.
            for steps in [self._parents, self._parents, self._children, self._children]:
                concept_id = choose(steps.get(concept_id) or [choose(self._pool)])

    def _append_list(self, document: Document, members: list[Wording]) -> None:
        spans: defaultdict[int, list[int]] = defaultdict(list)
        texts = [text for text, _ in members]
        first, last = (text.split() for text in ["", *texts][-2:])
        is_joined = min(len(first), len(last)) > 1 and self._random.random() < COORDINATED_SHARE
        # "short and broad thumbs", and "fracture of the radius and ulna".
        shares_end = is_joined and first[-1] == last[-1]
        shares_start = is_joined and not shares_end and first[:-1] == last[:-1]
        if shares_end:
            texts[-2] = " ".join(first[:-1])
        elif shares_start:
            texts[-1] = last[-1]
        elif len(texts) == 1 and self._random.random() < CLAUSE_SHARE:
            texts[0] = self._make_clause(last)
        for number, text in enumerate(texts):
            document.text += "" if not number else " and " if number == len(texts) - 1 else ", "
            spans[number] = [len(document.text), len(document.text) + len(text)]
            document.text += text
        if shares_end:
            spans[len(texts) - 2][1] = len(document.text)
        elif shares_start:
            spans[len(texts) - 1][0] = spans[len(texts) - 2][0]
        document.mentions += [
            Mention(((start, end),), self.name, concept_id)
            for (start, end), (_, concept_id) in zip(spans.values(), members)
        ]

    def _make_clause(self, words: list[str]) -> str:
        if len(words) == 1 or "of" in words or len(words) > 3:
            return " ".join(words)
        if self._random.random() < FORM_SHARE:
            return f"{' '.join(words[1:])}: {words[0]}"
        verb = map(self._random.choice, [COPULAS, ADVERBS])
        return " ".join(filter(None, [*words[1:], *verb, words[0]]))


def _tidy(names: Sequence[tuple[str, Scope]]) -> list[str]:
    """The exact names that a text could have, as it would write them."""
    return [
        CAPITALISED.sub(lambda found: found[0].lower(), text)
        for text, scope in names
        if scope <= Scope.EXACT and len(text.split()) <= MAX_WORDS and not {*text} & {*",/(;"}
    ]
