"""Annotated documents under review: what the curator's decisions have made of their mentions."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..errors import InputError
from ..mentions import TAXON, XREFS, Mention, MentionKey
from .decisions import ACCEPTED, ADDED, PENDING, REJECTED, Address, Change, Decision
from .document import Document
from .reviewed import has_review, mark_reviewed, read_judged

# A document's number, and one of its mentions.
Place = tuple[int, Mention]
# Words, with the set and ID that they were given.
Wording = tuple[str, str, str]


def quote(text: str, mention: Mention) -> str:
    return " ".join(" ".join(text[start:end] for start, end in mention.fragments).split())


def fold_wording(words: str) -> str:
    """Letter case counts only in a symbol: WAS is not "was"."""
    return " ".join(w if any(map(str.isupper, w[1:])) else w.lower() for w in words.split())


class Review:
    """Methods that return a Decision change nothing. It is saved first, and then applied."""

    def __init__(self, documents: Sequence[Document], decisions: Iterable[Decision] = ()) -> None:
        self.documents = documents
        self.addresses = [Address(own.id, sum_text(own.text)) for own in documents]
        self._numbers = {address: number for number, address in enumerate(self.addresses)}
        self._found = [{mention.key: mention for mention in own.mentions} for own in documents]
        self._by_wording: defaultdict[Wording, list[Place]] = defaultdict(list)
        places = [(n, mention) for n, found in enumerate(self._found) for mention in found.values()]
        self._wordings = {(number, own.key): self.word(number, own) for number, own in places}
        for number, mention in places:
            self._by_wording[self._wordings[number, mention.key]].append((number, mention))
        self._ranked = sorted(places, key=lambda place: place[1].score)
        self.totals = Counter(mention.set for _, mention in places)
        # Those in force, by number.
        self.decisions: dict[int, Decision] = {}
        self._last_number = 0
        self._changes: defaultdict[int, dict[MentionKey, Change]] = defaultdict(dict)
        self._finished: defaultdict[int, set[str]] = defaultdict(set)
        # For a mention whose concept was changed, the one that took its place.
        self._successors: dict[tuple[int, MentionKey], Mention] = {}
        self._inherited = [own for n in range(len(documents)) if (own := self._inherit(n))]
        # Decisions on texts that the file no longer has.
        self.strays: set[Address] = set()
        for decision in decisions:
            self._record(decision)
        self._replay()

    def apply(self, decision: Decision) -> None:
        self._record(decision)
        if decision.undoes is None:
            self._carry_out(decision)
        else:
            self._replay()

    def _record(self, decision: Decision) -> None:
        self._last_number = max(self._last_number, decision.number)
        if decision.undoes is None:
            self.decisions[decision.number] = decision
        else:
            self.decisions.pop(decision.undoes, None)

    def _replay(self) -> None:
        self._changes.clear()
        self._finished.clear()
        self._successors.clear()
        for decision in [*self._inherited, *self.decisions.values()]:
            self._carry_out(decision)

    def _inherit(self, number: int) -> Decision | None:
        """What was decided already, if the document is an earlier review's export."""
        if not has_review(document := self.documents[number]):
            return None
        address, (right, wrong, finished) = self.addresses[number], read_judged(document)
        sides = (right, ACCEPTED), (wrong, REJECTED)
        changes = tuple(Change(address, own, status) for some, status in sides for own in some)
        return Decision(
            0, "", "", "", changes, address if finished else None, tuple(finished or ())
        )

    def _carry_out(self, decision: Decision) -> None:
        for change in decision.changes:
            if (number := self._numbers.get(change.document)) is None:
                self.strays.add(change.document)
            else:
                self._changes[number][change.mention.key] = change
        if decision.action == "change":
            added = {
                (c.document, c.mention.fragments): c for c in decision.changes if c.status == ADDED
            }
            for address, old, status in decision.changes:
                new = added.get((address, old.fragments))
                if status == REJECTED and new and address in self._numbers:
                    self._successors[self._numbers[address], old.key] = new.mention
        if decision.finished in self._numbers:
            self._finished[self._numbers[decision.finished]].update(decision.sets)

    def list_mentions(self, number: int) -> list[tuple[Mention, str]]:
        """The input's mentions and the curator's, each with its status."""
        changes, found = self._changes.get(number, {}), self._found[number]
        mentions = {key: change.mention for key, change in changes.items()} | found
        return sorted((mention, self.get_status(number, mention)) for mention in mentions.values())

    def get_status(self, number: int, mention: Mention) -> str:
        change = self._changes.get(number, {}).get(mention.key)
        if change is None or change.status == REJECTED:
            return REJECTED if change else PENDING
        return ACCEPTED if mention.key in self._found[number] else ADDED

    def list_finished(self, number: int) -> list[str]:
        """The sets of which the document has all mentions, and only right ones."""
        if not (sets := self._finished.get(number)):
            return []
        return sorted(sets - {mention.set for mention in self._list_pending(number)})

    def _list_pending(self, number: int) -> list[Mention]:
        changes = self._changes.get(number, {})
        return [mention for key, mention in self._found[number].items() if key not in changes]

    def count_pending(self) -> dict[str, int]:
        decided = Counter(
            change.mention.set
            for number, changes in self._changes.items()
            for key, change in changes.items()
            if key in self._found[number]
        )
        return {name: total - decided[name] for name, total in self.totals.items()}

    def list_occurrences(self, wording: Wording) -> list[Place]:
        """Those that are undecided."""
        places = self._by_wording.get(wording, ())
        return [place for place in places if self.get_status(*place) == PENDING]

    def word(self, number: int, mention: Mention) -> Wording:
        return fold_wording(quote(self.documents[number].text, mention)), mention.set, mention.id

    def list_queue(self, sets: Collection[str]) -> Iterator[Place]:
        """The undecided mentions, lowest score first.

        A wording and concept come once before any comes again, since a repeat teaches less.
        """
        seen = {
            self._wordings.get((number, key))
            for number, changes in self._changes.items()
            for key in changes
        }
        repeats = []
        for number, mention in self._ranked:
            if mention.set in sets and self.get_status(number, mention) == PENDING:
                if (wording := self._wordings[number, mention.key]) in seen:
                    repeats.append((number, mention))
                else:
                    seen.add(wording)
                    yield number, mention
        yield from repeats

    def find(self, number: int, key: MentionKey) -> Mention:
        for mention, _ in self.list_mentions(number):
            if mention.key == key:
                return mention
        raise InputError(
            "The document has no such mention. It may have been undone in another tab."
        )

    def judge(
        self, number: int, mention: Mention, status: str, everywhere: bool = False
    ) -> Decision:
        changes = self._judge_all(number, mention, status, everywhere)
        if status == REJECTED:
            return self._decide("reject", (number, mention), changes)
        return self._decide("accept", (number, mention), [*changes, *self._retire(number, mention)])

    def change(
        self, number: int, mention: Mention, label: tuple[str, str, str], everywhere: bool = False
    ) -> Decision:
        """`label` is the right set, ID and name."""
        rejected = self._judge_all(number, mention, REJECTED, everywhere)
        added = [
            Change(own.document, Mention(own.mention.fragments, *label), ADDED) for own in rejected
        ]
        changes = [*rejected, *self._retire(number, mention), *added]
        return self._decide("change", (number, mention), changes)

    def _judge_all(
        self, number: int, mention: Mention, status: str, everywhere: bool
    ) -> list[Change]:
        others = self.list_occurrences(self.word(number, mention)) if everywhere else []
        places = dict.fromkeys([(number, mention), *others])
        return [Change(self.addresses[own], found, status) for own, found in places]

    def _retire(self, number: int, mention: Mention) -> list[Change]:
        """An earlier change of this mention gives way to the new decision."""
        successor = self._successors.get((number, mention.key))
        is_other = successor is not None and successor.key != mention.key
        return (
            [Change(self.addresses[number], successor, REJECTED)] if successor and is_other else []
        )

    def add(self, number: int, mention: Mention, everywhere: bool = False) -> Decision:
        text, edges = self.documents[number].text, [i for pair in mention.fragments for i in pair]
        if edges != sorted(set(edges)) or edges[0] < 0 or edges[-1] > len(text):
            raise InputError(f"{edges} are no offsets in a text of {len(text):,} characters.")
        if not quote(text, mention):
            raise InputError("There is only white space at these offsets.")
        places = [(number, mention), *(self._search(number, mention) if everywhere else ())]
        changes = {Change(self.addresses[own], found, ADDED): None for own, found in places}
        return self._decide("add", (number, mention), changes)

    def _search(self, number: int, mention: Mention) -> Iterator[Place]:
        """Where its wording stands as whole words, unless that place of its set is spoken for."""
        wording = quote(self.documents[number].text, mention)
        words = r"\s+".join(map(re.escape, wording.split()))
        pattern = re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)
        for other, document in enumerate(self.documents):
            matches = pattern.finditer(document.text)
            spans = [own.span() for own in matches if fold_wording(own[0]) == fold_wording(wording)]
            known = self.list_mentions(other) if spans else []
            taken = [
                own
                for own, status in known
                if own.set == mention.set and (status != REJECTED or own.id == mention.id)
            ]
            for start, end in spans:
                if not any(own.start <= start and end <= own.end for own in taken):
                    yield other, mention._replace(fragments=((start, end),))

    def finish(self, number: int, sets: Collection[str]) -> Decision:
        """Accept what is left of these sets, and say that the document lacks none of them."""
        address = self.addresses[number]
        rest = [Change(address, m, ACCEPTED) for m in self._list_pending(number) if m.set in sets]
        decision = self._stamp("finish", address.id)
        return decision._replace(changes=tuple(rest), finished=address, sets=tuple(sorted(sets)))

    def undo(self, decision_number: int) -> Decision:
        if (decision := self.decisions.get(decision_number)) is None:
            raise InputError(
                "That decision is not in force. It may have been undone in another tab."
            )
        return self._stamp("undo", decision.wording)._replace(undoes=decision_number)

    def locate(self, decision: Decision) -> tuple[int, Mention | None] | None:
        """The document and the mention that a decision is about, if the input still has them."""
        if decision.finished or not decision.changes:
            address, mention = decision.finished, None
        else:
            address, mention, _ = decision.changes[0]
        return (self._numbers[address], mention) if address in self._numbers else None

    def _decide(self, action: str, place: Place, changes: Iterable[Change]) -> Decision:
        wording = quote(self.documents[place[0]].text, place[1])
        return self._stamp(action, wording)._replace(changes=tuple(changes))

    def _stamp(self, action: str, wording: str) -> Decision:
        time = datetime.now(UTC).isoformat(timespec="seconds")
        return Decision(self._last_number + 1, time, action, wording)

    def list_reviewed(self) -> list[int]:
        """The numbers of the documents that have a decision."""
        return sorted(self._changes.keys() | self._finished.keys())

    def count_finished(self) -> Counter[tuple[str, ...]]:
        """The number of documents that are finished for just these sets."""
        return Counter(tuple(sets) for sets in map(self.list_finished, self._finished) if sets)

    def get_document(self, number: int) -> Document:
        """With the attributes of a changed mention's words, such as its negation, passed on."""
        document = self.documents[number]
        passed_on = {
            new.key: {k: v for k, v in document.attributes[key].items() if k not in (TAXON, XREFS)}
            for key in self._changes.get(number, ())
            if (new := self._successors.get((number, key))) and key in document.attributes
        }
        return replace(document, attributes={**passed_on, **document.attributes})

    def export(self, numbers: Iterable[int]) -> Iterator[Document]:
        for number in numbers:
            parts = self.list_mentions(number), self.list_finished(number)
            yield mark_reviewed(self.get_document(number), *parts)

    def export_finished(self, sets: Collection[str]) -> Iterator[Document]:
        """The documents that are finished for all of these sets, with no other set's mentions."""
        for number in sorted(self._finished):
            if sets and set(sets).issubset(self.list_finished(number)):
                mentions = [own for own in self.list_mentions(number) if own[0].set in sets]
                yield mark_reviewed(self.get_document(number), mentions, sorted(sets))


def sum_text(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:16]
