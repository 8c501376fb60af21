"""The commands. Only our own processes import them."""

from ..processes import collect_rarely

# Before the commands are imported, which would set off a collection of all that spaCy has made.
collect_rarely()
