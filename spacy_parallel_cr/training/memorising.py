"""Build the harmoniser's memory, and views of it from which one document is missing.

Features for training must be what they would be for an unseen document. So nothing that is
owed to a document may reach its own candidates: neither its wordings and counts, nor the
counts of candidates that other documents have only because of its wordings. What remains
is of second order: a document's annotations decide which of two counts another's rows go to.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array, first_of_runs, order_rows
from ..corpora.sources import CONVENTIONS, IS_STRICT
from ..io.document import Document
from ..linking.candidates import propose
from ..linking.curation import tokenize_together
from ..linking.features.counts import SIGNATURES, Right, count_text, word_keys
from ..linking.features.topics import MAIN_ORGANISMS, list_topic_words, topic_keys
from ..linking.memory import Affixes, Counts, Memory
from ..linking.reading import Reading
from ..linking.species import list_gene_sets
from ..linking.surfaces import Surfaces
from ..linking.table import NOBODY, cells, number_places, place_keys, stack
from ..mentions import Mention
from ..text.hashing import combine
from ..text.keys import Kind, TextKeys
from ..text.tokenizer import Tokens
from .judging import Judgement, judge
from .ledger import MIN_DOCUMENTS, RIGHT, Tally

MIN_SHARED_SPANS = 0.01


def memorise(documents: Sequence[Document], sets: Iterable[str], heads: Iterable[str]) -> Memory:
    """The annotated concepts, wordings and affixes, with no counts yet."""
    ids: dict[str, set[str]] = {name: set() for name in sorted(sets)}
    texts, labels, owners = [], [], []
    for owner, document in enumerate(documents):
        for mention in document.mentions:
            if mention.id and mention.set in ids:
                ids[mention.set].add(mention.id)
                parts = (document.text[start:end] for start, end in mention.fragments)
                texts.append(" ".join(" ".join(parts).split()))
                labels.append((mention.set, mention.id))
                owners.append(owner)
    concepts = {name: sorted(some) for name, some in ids.items() if some}
    pairs = ((name, concept_id) for name, some in concepts.items() for concept_id in some)
    numbers = {pair: slot for slot, pair in enumerate(pairs)}
    slots, sources = np.array([numbers[label] for label in labels], int), np.array(owners, int)
    tokens, *ranges = tokenize_together(texts)
    keys = np.concatenate(
        [key(*ranges) for key in (tokens.keys.plain, tokens.keys.stems, tokens.keys.spelling)]
    )
    usable = keys != 0
    (keys, wording_slots), wording_owners = _find_owners(
        np.tile(sources, 3)[usable], keys[usable], np.tile(slots, 3)[usable]
    )
    return Memory(
        concepts,
        keys,
        wording_slots.astype(np.min_scalar_type(len(numbers))),
        Counts(np.zeros(0, np.uint32), np.zeros((1, 2), np.float16)),
        _find_affixes(documents),
        sorted(heads),
        _list_twinned_sets(documents),
        _list_joining_sets(documents),
        sorted({name for d in documents if d.meta.get(IS_STRICT) for name in d.sets or ()}),
        wording_owners,
        np.append(_find_owners(sources, slots)[1], NOBODY),
    )


def _list_twinned_sets(documents: Sequence[Document]) -> list[str]:
    """Those that are annotated both with a corpus's conventions and without."""
    sets: tuple[set[str], set[str]] = set(), set()
    for document in documents:
        sets[CONVENTIONS in document.meta].update(document.sets or ())
    return sorted(sets[0] & sets[1])


def _list_joining_sets(documents: Sequence[Document]) -> list[str]:
    """Those in which one span often has several IDs."""
    shared, total = Counter[str](), Counter[str]()
    for document in documents:
        for (_, name), n_ids in Counter(m[:2] for m in document.mentions if m.id).items():
            shared[name] += n_ids > 1
            total[name] += 1
    return sorted(name for name in total if shared[name] >= MIN_SHARED_SPANS * total[name])


def _find_owners(sources: Array, *columns: Array) -> tuple[list[Array], Array]:
    """The distinct rows in order, each with its document if it has only one."""
    order = np.lexsort([sources, *reversed(columns)])
    firsts = np.flatnonzero(first_of_runs(*(column[order] for column in columns)))
    lowest, highest = sources[order[firsts]], sources[order[np.roll(firsts, -1) - 1]]
    return [column[order[firsts]] for column in columns], np.where(
        lowest == highest, lowest, NOBODY
    )


def _find_affixes(documents: Sequence[Document]) -> Affixes:
    found: tuple[Mapping[str, set[int]], ...] = defaultdict(set), defaultdict(set)
    for number, document in enumerate(documents):
        tokens = Tokens(document.text)
        edges = np.array([e for m in document.mentions for e in (m.start, m.end)], int)
        positions = tokens.starts.searchsorted(edges, "right") - 1
        for position, cut in zip(positions.tolist(), (edges - tokens.starts[positions]).tolist()):
            word = tokens.words[position].lower()
            if 0 < cut < len(word):
                found[0][word[:cut]].add(number)
                found[1][word[cut:]].add(number)
    return Affixes(*(frozenset(a for a in side if len(side[a]) >= MIN_DOCUMENTS) for side in found))


def tally_document(reading: Reading, number: int, mentions: Sequence[Mention]) -> Tally:
    """Count the candidates that an unseen document would get, and those of its own wordings."""
    unseen = propose(replace(reading, memory=replace(reading.memory, hidden=number)))
    own = propose(reading)
    own = own[own["owner"] == number]
    own_keys, unseen_keys = (combine(place_keys(rows), rows["concept"]) for rows in (own, unseen))
    rows = stack([unseen, own[~np.isin(own_keys, unseen_keys)]])
    order = order_rows(number_places(rows))
    rows = rows[order]
    judgement = judge(reading, rows, mentions)
    tallies = [
        _tally_words(reading.tokens.keys),
        *_tally_topics(reading, mentions),
        *_tally(Surfaces(reading, rows), judgement, is_own=order >= len(unseen)),
    ]
    return Tally(*map(np.concatenate, zip(*tallies)))


def _tally(surfaces: Surfaces, judgement: Judgement, is_own: Array) -> Iterator[Tally]:
    """`is_own` marks the candidates that only the document's own annotations proposed."""
    is_right, is_placed, is_open, is_akin = judgement
    is_right_by = {
        Right.CONCEPT: is_right,
        Right.FAMILY: is_akin,
        Right.PLACE: is_placed,
    }
    names = *surfaces.reading.spec.features, *surfaces.reading.spec.context_features
    named = (SIGNATURES[name] for name in names if name in SIGNATURES)
    # The engine reads `count_text` even if it is no feature.
    for signature in dict.fromkeys([count_text, *named]):
        all_keys, applies, counted = signature.apply(surfaces)
        rows = applies & counted & (signature.is_specific | ~is_own)
        rows &= ~is_open | is_right_by[signature.right]
        labels = is_right_by[signature.right][rows]
        owned = cells(surfaces.candidates["owner"][rows], Counts.shorten(all_keys[rows]))
        distinct, groups, sizes = np.unique(owned, return_inverse=True, return_counts=True)
        owners, keys = distinct >> 32, distinct.astype(np.uint32)
        # A document that repeats a wording counts for more, but far from in proportion.
        damping = sizes**-0.5
        right = np.bincount(groups, labels, len(keys))
        values = sizes * damping, right * damping, np.ones(len(keys))
        is_specific = np.full(len(keys), signature.is_specific)
        yield Tally(keys, np.column_stack(values).astype(np.float32), owners, is_specific)


def _tally_topics(reading: Reading, mentions: Sequence[Mention]) -> Iterator[Tally]:
    """Each word is seen once for each organism, and is right by that one's share of the genes."""
    for position, genes in list_gene_sets(reading):
        ids = {m.id for m in mentions if m.set == reading.sets[position] and m.id}
        if concepts := [n for n in map(reading.lexicons[position].find_current, ids) if n >= 0]:
            organisms = np.minimum(genes.organisms[concepts], MAIN_ORGANISMS)
            shares = np.bincount(organisms, minlength=MAIN_ORGANISMS + 1) / len(concepts)
            words = topic_keys(reading.tokens.keys, list_topic_words(reading.tokens.keys))
            values = np.ones((words.size, 3), np.float32)
            values[:, RIGHT] = np.tile(shares, len(words))
            yield _tally_unowned(Counts.shorten(words.ravel()), values)


def _tally_unowned(keys: Array, values: Array) -> Tally:
    return Tally(keys, values, np.full(len(keys), NOBODY), np.zeros(len(keys), bool))


def _tally_words(keys: TextKeys) -> Tally:
    lower = np.flatnonzero(keys.is_kind(Kind.LOWER, Kind.FUNCTION))
    words = np.unique(Counts.shorten(word_keys(keys, lower)))
    values = np.tile(np.array([1, 0, 1], np.float32), (len(words), 1))
    return _tally_unowned(words, values)
