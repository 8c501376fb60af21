"""A user's synonyms and blocked terms, which have the last word on a document's mentions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from ..arrays import Array, running_total
from ..mentions import MATCHER, Mention
from ..ontology.additions import Added
from ..ontology.lexicon import Lexicon
from ..ontology.matching import take_in_brackets
from ..ontology.rules import Rule
from ..text.keys import Kind
from ..text.tokenizer import Tokens
from .nesting import lies_inside

Lexicons = Mapping[str, Lexicon]
_BRACKETS = "()[]"


class Curation:
    def __init__(
        self,
        synonyms: Iterable[Rule] = (),
        blocked: Iterable[Rule] = (),
        added: Added | None = None,
    ) -> None:
        self.added = added or {}
        self.synonyms = list(dict.fromkeys(synonyms))
        self.blocked = list(dict.fromkeys(blocked))
        self._blocked_ids = [rule for rule in self.blocked if not rule.wording]
        self._blocked_wordings = defaultdict(list)
        worded = [rule for rule in self.blocked if rule.wording]
        for key, rule in zip(spell([rule.wording for rule in worded]), worded):
            self._blocked_wordings[key].append(rule)
        self._resolved: dict[Lexicon | None, set[tuple[str, object]]] = {}
        tokens, starts, ends = tokenize_together([rule.wording for rule in self.synonyms])
        self._spellings = tokens.keys.spelling(starts, ends)
        self._lengths = sorted(set((ends - starts).tolist()))
        # A text may divide a word that the synonym has in one piece.
        self._max_words = int(tokens.keys.count_words(starts, ends).max(initial=0)) + 1
        self._by_spelling = defaultdict(list)
        plain = tokens.keys.plain(starts, ends).tolist()
        for key, *entry in zip(self._spellings.tolist(), plain, self.synonyms):
            self._by_spelling[key].append(entry)

    def find_synonyms(
        self, tokens: Tokens, sets: Collection[str], lexicons: Lexicons
    ) -> list[Mention]:
        if not self.synonyms:
            return []
        if self not in tokens.cache:
            tokens.cache[self] = set(self.search(tokens))
        mentions = set()
        for fragment, rule in tokens.cache[self]:
            if rule.set in sets and (label := self.label(rule, lexicons[rule.set])):
                mentions.add(Mention((fragment,), rule.set, *label, 1.0, (MATCHER,)))
        return self.drop_blocked(tokens.text, sorted(mentions), lexicons)

    def label(self, rule: Rule, lexicon: Lexicon) -> tuple[str, str] | None:
        """The present ID and name of its concept, if the set or the user's synonyms have it."""
        if (number := lexicon.find_current(rule.id)) >= 0:
            return lexicon.label(rule.set, number)
        name = self.added.get((rule.set, rule.id))
        return None if name is None else (rule.id, name)

    def search(self, tokens: Tokens) -> Iterator[tuple[tuple[int, int], Rule]]:
        """The offsets at which each synonym stands, some of them twice."""
        keys = tokens.keys
        phrases = keys.phrases(self._max_words)
        found = np.isin(phrases.spellings, self._spellings)
        ranges = [take_in_brackets(keys, phrases.starts[found], phrases.ends[found])]
        # As written, a synonym may also have what phrases lack: "St. Louis", "Shh-/-".
        for length in self._lengths:
            firsts = np.arange(max(len(tokens) - length + 1, 0))
            firsts = firsts[np.isin(keys.spelling(firsts, firsts + length), self._spellings)]
            ranges.append((firsts, firsts + length))
        starts, ends = map(np.concatenate, zip(*ranges))
        is_phrase = np.arange(len(starts)) < found.sum()
        is_function, is_space = keys.kinds == Kind.FUNCTION, keys.kinds == Kind.SPACE
        may_vary = is_phrase & ~is_function[starts] & ~is_function[ends - 1]
        may_vary &= keys.pauses[ends - 1] <= keys.pauses[np.minimum(starts + 1, ends - 1)]
        whole = ~(keys.joined[starts] | keys.joined[ends] | is_space[starts] | is_space[ends - 1])
        columns = starts, ends, keys.spelling(starts, ends), keys.plain(starts, ends), may_vary
        for start, end, key, plain, varies in zip(*(column[whole].tolist() for column in columns)):
            first, last = tokens.offsets(start, end)
            for own_plain, rule in self._by_spelling[key]:
                edges = rule.wording[0] + rule.wording[-1]
                is_loose = varies and all(c.isalnum() or c in _BRACKETS for c in edges)
                is_close = plain == own_plain or is_loose
                if is_close and _keeps_capitals(tokens.text[first:last], rule.wording):
                    yield (first, last), rule

    def drop_blocked(
        self, text: str, mentions: list[Mention], lexicons: Lexicons, promote: bool = False
    ) -> list[Mention]:
        """With `promote`, a blocked concept makes way for the next of its alternatives."""
        if not self.blocked:
            return mentions
        wordings = [" ".join(text[start:end] for start, end in m.fragments) for m in mentions]
        kept = []
        for mention, key in zip(mentions, spell(wordings)):
            lexicon = lexicons.get(mention.set)
            if lexicon not in self._resolved:
                self._resolved[lexicon] = _resolve(self._blocked_ids, lexicon)
            banned = self._resolved[lexicon], _resolve(self._blocked_wordings.get(key, ()), lexicon)
            ranked = [
                (concept_id, score)
                for concept_id, score in [(mention.id, mention.score), *mention.alternatives]
                if not _is_banned(mention.set, _identify(concept_id, lexicon), banned)
            ]
            if ranked and (promote or ranked[0][0] == mention.id):
                (concept_id, score), *others = ranked
                if concept_id != mention.id and lexicon is not None:
                    mention = mention._replace(id=concept_id, name=lexicon.name(concept_id))
                kept.append(mention._replace(score=score, alternatives=tuple(others)))
        return kept


def give_way(mentions: list[Mention], synonyms: list[Mention], nested: bool) -> list[Mention]:
    """Add synonyms' mentions in the place of those of their set that lie within them.

    One inside a longer mention of its set is added only with `nested`.
    """
    if not synonyms:
        return mentions
    ordered = sorted(
        [(m, True) for m in synonyms] + [(m, False) for m in mentions],
        key=lambda pair: (pair[0].set, pair[0].start, -pair[0].end, not pair[1]),
    )
    kept: list[Mention] = []
    around: list[tuple[Mention, bool]] = []
    for mention, is_synonym in ordered:
        around = [(m, s) for m, s in around if m.set == mention.set and m.end > mention.start]
        covering = [(m, s) for m, s in around if m.end >= mention.end]
        if is_synonym:
            # A longer mention of the same concept has reported it already.
            is_spare = any(m.id == mention.id and len(m.fragments) == 1 for m, _ in covering)
            is_spare |= not nested and any(m.id and lies_inside(mention, m) for m, _ in covering)
        else:
            is_spare = any(s for _, s in covering)
        if not is_spare:
            kept.append(mention)
            around.append((mention, is_synonym))
    return kept


def tokenize_together(texts: Sequence[str]) -> tuple[Tokens, Array, Array]:
    """Many wordings as one text, with the range of tokens of each."""
    texts = [text.strip() for text in texts]
    tokens = Tokens("\t".join(texts))
    offsets = running_total(np.array([len(text) + 1 for text in texts], np.int64))
    return (
        tokens,
        tokens.starts.searchsorted(offsets[:-1]),
        tokens.starts.searchsorted(offsets[1:] - 1),
    )


def spell(texts: Sequence[str]) -> list[int]:
    """Keys that are equal for wordings that differ in case, number, spacing or punctuation."""
    tokens, starts, ends = tokenize_together(texts)
    keys = tokens.keys
    has_words = keys.count_words(starts, ends) > 0
    return np.where(has_words, keys.spelling(starts, ends), keys.plain(starts, ends)).tolist()


def _keeps_capitals(text: str, wording: str) -> bool:
    """A symbol such as WAS is not found in "was"."""
    is_symbol = " " not in wording and any(map(str.isupper, wording[1:]))
    return not is_symbol or [*filter(str.isupper, text)] == [*filter(str.isupper, wording)]


def _identify(concept_id: str, lexicon: Lexicon | None) -> object:
    """What a concept's present and former IDs have in common."""
    number = -1 if lexicon is None or not concept_id else lexicon.find_current(concept_id)
    return concept_id if number < 0 else number


def _resolve(rules: Iterable[Rule], lexicon: Lexicon | None) -> set[tuple[str, object]]:
    return {(rule.set, _identify(rule.id, lexicon)) for rule in rules}


def _is_banned(set_name: str, concept: object, banned: Iterable[set[tuple[str, object]]]) -> bool:
    wanted = {(set_name, concept), (set_name, ""), ("", concept), ("", "")}
    return any(not wanted.isdisjoint(some) for some in banned)
