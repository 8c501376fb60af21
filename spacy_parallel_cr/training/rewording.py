"""Names as people type them into a table. The changes are made by a program."""

import re
from random import Random
from string import ascii_lowercase

_FILLERS = ["{} NOS", "{}, NOS", "{} sample", "{}, unspecified", "{} (specimen)", "{} tissue"]
_FILLERS += ["sample of {}", "{} (disorder)", "{} [see notes]", "history of {}", "{} 20 mg"]
_FILLERS += ["{} ({short})", "{short} ({})"]
_DENIALS = ("no {}", "not {}", "non-{}", "without {}", "{} negative", "{}-free", "{} absent")
_BRITISH = [("or\\b", "our"), ("iz", "is"), ("\\bhem", "haem"), ("emi", "aemi"), ("\\be", "oe")]
_BRITISH += [("ter\\b", "tre"), ("leuk", "leuc"), ("ped", "paed"), ("sulf", "sulph")]
_WEIGHTS = 1, 1.5, 1, 1, 2, 4, 0.5
_LONG_WORD = re.compile(r"[A-Za-z][a-z]{4,}")


class Reworder:
    def __init__(self) -> None:
        self.random = Random(0)

    def reword(self, name: str) -> str:
        """With one or two changes that keep its meaning."""
        changes = [self._recase, self._reorder, self._pluralise, self._respell, self._pad]
        changes += [self._mistype, self._respace]
        drawn = self.random.choices(changes, _WEIGHTS, k=self.random.choice([1, 1, 2]))
        for change in (change for change in changes if change in drawn):
            name = change(name)
        return name

    def deny(self, name: str) -> str:
        return self.random.choice(_DENIALS).format(name)

    def babble(self) -> str:
        lengths = (self.random.randint(3, 9) for _ in range(self.random.randint(1, 3)))
        return " ".join("".join(self.random.choices(ascii_lowercase, k=n)) for n in lengths)

    def _recase(self, name: str) -> str:
        return self.random.choice([str.lower, str.upper, str.title, str.capitalize])(name)

    def _reorder(self, name: str) -> str:
        words = name.split()
        cut = self.random.randrange(len(words))
        pattern = self.random.choice(["{}, {}", "{}, {}", "{} {}", "{} - {}", "{} ({})"])
        return pattern.format(" ".join(words[cut:]), " ".join(words[:cut])) if cut else name

    def _pluralise(self, name: str) -> str:
        return re.sub(r"(?<=[a-z]{3})(?<!s)$", "s", re.sub(r"(?<=[^aeiou])y$", "ie", name))

    def _respell(self, name: str) -> str:
        return re.sub(*self.random.choice(_BRITISH), name)

    def _pad(self, name: str) -> str:
        initials = "".join(word[0] for word in name.split()).upper().ljust(2, "S")
        return self.random.choice(_FILLERS).format(name, short=initials)

    def _respace(self, name: str) -> str:
        return re.sub("[ -]", self.random.choice(["", "-", "_", " "]), name, count=1)

    def _mistype(self, name: str) -> str:
        if not (words := list(_LONG_WORD.finditer(name))):
            return name
        word = self.random.choice(words)
        cut, letter = (
            self.random.randrange(word.start(), word.end() - 1),
            self.random.choice(ascii_lowercase),
        )
        first, second = name[cut], name[cut + 1]
        slips = [second, second + first, letter + second, first + letter + second, first]
        return name[:cut] + self.random.choice(slips) + name[cut + 2 :]
