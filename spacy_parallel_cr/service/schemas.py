"""The requests that the service takes, and for its OpenAPI description those that it answers."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ..components.grounder import MAX_TOP
from ..grounding.engine import MAX_LENGTH

MAX_TEXTS, MAX_NAMES = 1_000, 10_000
Word = Annotated[str, Field(max_length=200)]
Words = Annotated[list[Word], Field(max_length=100)]
Sets = Annotated[
    Annotated[list[Word], Field(min_length=1, max_length=100)] | None,
    Field(description="Sets or groups, of those that /health lists."),
]
Threshold = Annotated[float | None, Field(ge=0, le=1, description="The lowest score to report.")]
Xrefs = Annotated[Words | None, Field(description="Add equivalent IDs with these prefixes.")]
Fragments = Annotated[
    list[Annotated[list[int], Field(min_length=2, max_length=2)]],
    Field(min_length=1, max_length=100, description="Starts and ends, in Unicode code points."),
]


class Request(BaseModel):
    # A misspelt option would otherwise pass unnoticed.
    model_config = ConfigDict(extra="forbid", strict=True)


class Texts(Request):
    """Give `text` or `texts`. An option that is left out is as the service was started."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "The mouse retina."}]})

    text: str | None = None
    texts: Annotated[list[str], Field(max_length=MAX_TEXTS)] | None = None
    sets: Sets = None
    threshold: Threshold = None
    nested: bool | None = None
    under: Words | None = None
    not_under: Words | None = None
    xrefs: Xrefs = None
    context: bool | None = None
    sentences: bool | None = None
    alternatives: bool = Field(False, description="Add the other concepts that a mention may mean.")
    to: Word | None = Field(None, description="Answer with a file in this format, such as csv.")

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError('Give either "text" or "texts"')
        return self


class Names(Request):
    names: list[Annotated[str, Field(max_length=MAX_LENGTH)]] = Field(max_length=MAX_NAMES)
    sets: Sets = None
    top: int = Field(1, ge=1, le=MAX_TOP)
    threshold: Threshold = None
    species: Word | None = None
    xrefs: Xrefs = None


class Query(Request):
    text: Word
    set: Word


class Label(Request):
    set: Annotated[str, Field(min_length=1, max_length=200)]
    id: Word = ""


class Target(Label):
    fragments: Fragments


class Ruling(Request):
    """`accept`, `reject` and `add` need `mention`, `change` also `to`, and `finish` `sets`."""

    action: Literal["accept", "reject", "change", "add", "finish", "undo"]
    document: int | None = Field(None, ge=0, description="Its number, from 0.")
    checksum: str | None = Field(None, description="The review's, to be sure that it is meant.")
    mention: Target | None = None
    to: Label | None = None
    everywhere: bool = Field(False, description="Also the wording's other, undecided occurrences.")
    sets: Sets = None
    decision: int | None = Field(None, description="For `undo`: the number of a decision.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    sets: list[str]
    workers: int
    waiting: int
    limits: dict[str, int]
    options: dict[str, bool]
    review: bool


class Mention(BaseModel):
    start: int
    end: int
    text: str
    set: str
    id: str
    name: str
    score: float
    source: list[str]
    fragments: Fragments
    alternatives: list[dict[str, Any]] = []
    attributes: dict[str, Any] = {}


class Record(BaseModel):
    """A record of the JSON Lines format."""

    id: str
    text: str
    meta: dict[str, Any]
    passages: list[dict[str, Any]]
    concepts: list[Mention]


class Match(BaseModel):
    set: str
    id: str
    name: str
    score: float
    kind: str
    xrefs: list[str] = []


class Grounded(BaseModel):
    text: str
    matches: list[Match]


class Concept(BaseModel):
    id: str
    name: str
    set: str
    synonyms: list[str]
    scopes: list[str]
    parents: list[str]
    xrefs: list[str]
    taxon: str
    obsolete: bool
    replaced_by: str
    ancestors: list[str]
    descendants: list[str]


class Problem(BaseModel):
    detail: str


def describe_problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    reasons = {
        403: "The Host or the Origin is not the service's own.",
        404: "There is no such thing.",
        413: "The body or a text is too long.",
        422: "The request cannot be understood.",
        503: "The service is busy or stopping. Try again after Retry-After seconds.",
    }
    return {
        status: {"model": Problem, "description": reasons[status]} for status in (403, *statuses)
    }
