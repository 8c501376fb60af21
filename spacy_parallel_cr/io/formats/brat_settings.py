"""brat's annotation.conf, without which it shows every type and attribute as an error."""

import re
import warnings
from collections import defaultdict
from pathlib import Path

from ..atomic import write_file

FILE_NAME = "annotation.conf"
_FIRST_LINE = "# Written by spacy-parallel-cr, which leaves this file alone once it is edited."
_TYPE = re.compile(r"^T\d+\t(\S+) ", re.MULTILINE)
_ATTRIBUTE = re.compile(r"^A\d+\t(\S+) T\d+ (\S+)$", re.MULTILINE)
_LISTED_TYPE = re.compile(r"^([^\s#\[]+)$", re.MULTILINE)
_LISTED_ATTRIBUTE = re.compile(r"^(\S+)\tArg:<ENTITY>, Value:(\S+)$", re.MULTILINE)


class BratSettings:
    """It lists what the folder's earlier documents need too."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._earlier = self._path.read_text("utf-8", "replace") if self._path.exists() else ""
        self._types = set(_LISTED_TYPE.findall(self._earlier))
        listed = _LISTED_ATTRIBUTE.findall(self._earlier)
        self._values = defaultdict(set, {name: set(own.split("|")) for name, own in listed})
        self._is_ours = self._earlier in ("", self._render())
        self._saved_size = -1

    def add(self, annotations: str) -> None:
        self._types.update(_TYPE.findall(annotations))
        for name, value in _ATTRIBUTE.findall(annotations):
            self._values[name].add(value)
        # So that brat can open what a run that is killed has written.
        if self._is_ours and (size := len(self._types) + len(self._values)) != self._saved_size:
            self._saved_size = size
            self.save()

    def save(self) -> None:
        if self._is_ours:
            write_file([self._render()], self._path)
        elif lacking := sorted({*self._types, *self._values}.difference(self._earlier.split())):
            warnings.warn(
                f"{self._path} stays as you have it. Add {', '.join(lacking)} to it.", stacklevel=1
            )

    def _render(self) -> str:
        lines = [_FIRST_LINE, "", "[entities]", *sorted(self._types), "", "[relations]"]
        lines += ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>", ""]
        lines += ["[events]", "", "[attributes]"]
        for name, values in sorted(self._values.items()):
            choices = {*values, "true", "false"} if values <= {"true", "false"} else values
            lines.append(f"{name}\tArg:<ENTITY>, Value:{'|'.join(sorted(choices))}")
        return "\n".join(lines) + "\n"
