"""How far a mention reaches: some curators mark "soft cheese" where the ontology has "cheese"."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..mentions import Mention
from ..text.keys import Kind
from .choice import to_odds, to_probability
from .traits import Trait, Words

# The log-odds that a mention takes in the word beside it, before any decision.
PRIOR = to_odds(0.05)
# By side: the direction, and the most words to take in.
_SIDES = {"before": (-1, 4), "after": (1, 2)}


class Step(NamedTuple):
    """One more word, and the offset at which the mention would then start or end."""

    offset: int
    traits: list[Trait]


def list_steps(words: Words, core: Mention, side: str) -> Iterator[Step]:
    """Outwards from a mention in one piece, up to a sign, a number or a word such as "the"."""
    tokens, (direction, most) = words.tokens, _SIDES[side]
    first, end = tokens.covering(core.start, core.end)
    edge, head = first if direction < 0 else end - 1, words.read(end - 1)
    for number in range(most):
        word = _find_word(words, edge + direction, direction)
        if not word:
            return
        edge, own = word[-1], words.read(max(word))
        traits = [
            Trait("reach", side),
            Trait("reach", f"{side} {number}", 0.5),
            Trait("reached word", f"{side} {own}"),
            Trait("reached word", f"{side} {own} {head}"),
            Trait("reached class", f"{side} {words.classify(max(word))}"),
            Trait("reached class", f"{side} beyond {words.classify(edge + direction)}", 0.5),
            Trait("reaching word", f"{side} {head}"),
        ]
        yield Step(int(tokens.starts[edge] if direction < 0 else tokens.ends[edge]), traits)


def _find_word(words: Words, position: int, direction: int) -> list[int]:
    """The tokens up to the next space, in this direction, if they are a word such as "raw-milk"."""
    found, spaces = [], words.tokens.spaces
    while 0 <= position < len(words.kinds):
        kind = words.kinds[position]
        if kind >= Kind.FUNCTION and kind != Kind.DASH:
            break
        found.append(position)
        if spaces[position - (direction < 0)]:
            break
        position += direction
    is_whole = found and not words.tokens.keys.joined[found[-1] + (direction > 0)]
    return found if is_whole and words.kinds[found[-1]] != Kind.DASH else []


def judge_steps(words: Words, core: Mention, whole: Mention) -> Iterator[tuple[Step, bool]]:
    """The steps from a mention to the right one around it, and on each side the one too far."""
    for side in _SIDES:
        for step in list_steps(words, core, side):
            yield step, (is_within := whole.start <= step.offset <= whole.end)
            if not is_within:
                break


def extend(
    words: Words, mentions: Sequence[Mention], weigh: Callable[[list[Trait]], float], nests: bool
) -> Iterator[Mention]:
    """Each takes in the words that are likelier than not.

    It stops at another mention, unless the set `nests` and that one stands before it.
    """
    taken = {i for mention in mentions for i in range(mention.start, mention.end)}
    places = {mention.fragments for mention in mentions}
    for mention in mentions:
        start, end, share = mention.start, mention.end, 1.0
        for side in _SIDES if len(mention.fragments) == 1 else ():
            for step in list_steps(words, mention, side):
                added = range(step.offset, start) if side == "before" else range(end, step.offset)
                if not (nests and side == "before") and not taken.isdisjoint(added):
                    break
                if (chance := to_probability(PRIOR + weigh(step.traits))) <= 0.5:
                    share *= min((1 - chance) / (1 - to_probability(PRIOR)), 1)
                    break
                taken.update(added)
                start, end = min(start, step.offset), max(end, step.offset)
                share *= chance
        if ((start, end),) in places:
            start, end = mention.start, mention.end
        if share < 1 or (start, end) != (mention.start, mention.end):
            others = tuple((i, round(own * share, 4)) for i, own in mention.alternatives)
            mention = mention._replace(
                fragments=((start, end),),
                score=round(mention.score * share, 4),
                alternatives=others,
            )
        yield mention
