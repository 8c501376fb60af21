"""The component that says whether each mention is negated, uncertain or said of a relative."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import InputError, check_format_version
from ..io.atomic import write_file
from ..io.spans import add_attributes
from ..mentions import Fragments
from ..resolve.context import Context, Cue, CueTable, find_contexts, read_cues
from .saving import check_seal, seal

CONTEXT = "concept_context"
FORMAT_VERSION = 1


class ConceptContext:
    """Adds attributes to our mentions, and to the entities of any other component."""

    attribute_names = list(Context._fields)

    def __init__(
        self,
        name: str = CONTEXT,
        paths: Sequence[str] = (),
        encoding: str | None = None,
        vocab: Vocab | None = None,
    ) -> None:
        self._vocab = vocab
        self.name = name
        self._paths, self._encoding = paths, encoding
        self._table: CueTable | None = None

    def get_table(self) -> CueTable:
        if self._table is None:
            files = (Path(path).expanduser() for path in self._paths)
            self._table = CueTable(
                [cue for file in files for cue in read_cues(file, self._encoding)]
            )
        return self._table

    def __call__(self, doc: Doc) -> Doc:
        add_attributes(doc, lambda places: self.describe(doc.text, places))
        return doc

    def describe(self, text: str, places: Sequence[Fragments]) -> list[dict[str, Any]]:
        return [found._asdict() for found in find_contexts(text, places, self.get_table())]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        cues = [list(map(str, cue)) for cue in self.get_table().added]
        return srsly.json_dumps({"format_version": FORMAT_VERSION, "cues": cues}).encode()

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore(bytes_data, self.name)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        write_file([self.to_bytes()], Path(path) / "cfg")
        seal(Path(path), self.name, self._vocab)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        check_seal(Path(path), self.name)
        file = Path(path) / "cfg"
        return self._restore(file.read_bytes(), file)

    def _restore(self, data: bytes, source: object) -> Self:
        try:
            saved: Any = srsly.json_loads(data)
            check_format_version(saved["format_version"], FORMAT_VERSION, str(source))
            self._table = CueTable([Cue.parse(source, *cells) for cells in saved["cues"]])
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{source}: the saved cues are damaged.") from None
        return self


@Language.factory(
    CONTEXT, assigns=["span._.concept_attributes"], default_config={"cues": None, "encoding": None}
)
def make_concept_context(
    nlp: Language, name: str, cues: str | list[str] | None, encoding: str | None
) -> ConceptContext:
    paths = [cues] if isinstance(cues, str) else cues or []
    component = ConceptContext(name, paths, encoding, nlp.vocab)
    # spaCy makes a component from its config before it loads the component's data. The meta tells
    # that these files were read before the pipeline was saved, so they may be gone by now.
    if paths and nlp.meta.get("cues", {}).get(name) != paths:
        component.get_table()
        nlp.meta.setdefault("cues", {})[name] = paths
    return component
