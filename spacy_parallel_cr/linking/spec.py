"""What a harmoniser was trained with. It saves this, and the engine computes what it names."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

_OF_ID_TAGGER = {"tagged", "id_run", "id_probability", "id_surroundings"}


@dataclass(frozen=True)
class Caps:
    """The limits of the search. One that is added needs a default that changes no result."""

    # The most words of a wording that is looked up in the memory.
    remembered_words: int
    # The most letters of a word that is cut into pieces.
    cut_length: int
    # The most words of one fragment, of both together, and of the gap between them.
    fragment_words: int
    split_words: int
    gap_words: int
    # Each threshold on the span tagger gives its own division of the text into spans.
    span_thresholds: list[float]
    span_tokens: int
    # The most words of a phrase around a tagged word, and the guesses that a route makes for one.
    nearby_words: int
    guesses: int
    min_id_probability: float
    concepts_a_place: int
    # The most letters of a short form that its definition can overrule.
    ambiguous_length: int
    # A wording that training saw this often, and never as a mention, is not scored.
    hopeless_count: int
    # The shortlist takes candidates with either this probability or this credit, a few a place.
    min_first_probability: float
    min_first_credit: float
    shortlist_a_place: int
    # A mention raises F1 if its expected credit is about half of F1 or more.
    min_credit: float
    # The metric rewards a related concept, which is of no use to a reader if it is surely wrong.
    min_probability: float
    # Two mentions may overlap if their probabilities are too high for only one to be right.
    min_joint_probability: float
    # Whether a gene is exchanged for its family's genes in the species that the text names.
    settles_species: bool = False
    # Whether all of vetoes.py applies, and not just the first rule for short forms.
    reads_warily: bool = False
    # Whether a name as it is spelt comes before the taggers' guesses, where a place has too many.
    prefers_names: bool = False
    # In place of `min_credit`, for the sets that are scored with no credit for near misses.
    min_strict_credit: float = 0.47
    # The ID tagger is heard only on the tokens that it thinks this likely to be in a mention.
    min_id_gate: float = 0.0
    # A short form scores at least this share of what a sure long form does.
    definition_share: float = 0.0
    # Whether no mention may lie inside another, however likely both are.
    keeps_longest: bool = False
    # Whether the lines of forms and lists are kept apart.
    reads_notes: bool = False
    # An ontology's own name, as it stands, is reported from this probability.
    min_name_probability: float = 1.0
    # Whether a phrase may have at most ten words, and no function word at its edge.
    keeps_tidy: bool = False
    # Whether hopeless wordings are dropped as soon as they are found, so no guess starts from one.
    drops_early: bool = False
    # The span tagger's log odds from which a word may be cut, and may end a first fragment.
    min_cut_odds: float | None = None
    min_split_odds: float | None = None
    # Whether "HIT" also gets the candidates of the head of "heparin-induced thrombocytopenia".
    copies_heads: bool = False


@dataclass(frozen=True)
class Spec:
    # Names in ROUTES, most direct first.
    routes: list[str]
    caps: Caps
    # In the order of the networks' columns. The first are names in FEATURES. The others are for the
    # shortlist alone, and may also be in CONTEXT_FEATURES.
    features: list[str]
    context_features: list[str]

    @property
    def is_adapter(self) -> bool:
        """Whether it starts from a base scorer's opinions."""
        return "suggested" in self.routes

    @property
    def hears_id_tagger(self) -> bool:
        return not _OF_ID_TAGGER.isdisjoint([*self.routes, *self.features, *self.context_features])

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        parts: dict[str, Any] = saved | {"caps": Caps(**saved["caps"])}
        return cls(**parts)


# What a harmoniser that saved no spec was trained with. That file never changes.
RELEASED_SPEC = Spec.from_dict(json.loads(Path(__file__).with_name("released.json").read_bytes()))
# What the others are made of. It tries every route, and tells the first network everything.
_THOROUGH = Spec(
    routes=[
        *("phrase", "genus", "piece", "expanded", "split", "defined", "prefixed", "respelled"),
        *("coordinated", "carried", "lengthened", "shortened", "derived", "reworded", "contained"),
        *("tagged", "id_run"),
    ],
    caps=replace(
        RELEASED_SPEC.caps,
        span_thresholds=[0.5, 0.2],
        guesses=4,
        min_id_probability=0.2,
        min_id_gate=0.2,
        definition_share=0.9,
        settles_species=True,
        reads_warily=True,
        prefers_names=True,
        min_strict_credit=0.39,
    ),
    features=[
        *(name for name in RELEASED_SPEC.features if name != "all_heads"),
        "all_heads_spelt_out",
        *("twin_conventions", "other_guidelines", "species", "species_by_topic", "citations"),
        *("count_branch", "count_spelling_and_family", "count_spelling_by_guidelines"),
        *("count_right_word_by_guidelines", "count_name_before_word", "latin_initial"),
    ],
    context_features=[*RELEASED_SPEC.context_features, "best_in_family"],
)
_FIRST_FEATURES = [
    *("which_set", "route", "source", "name_match", "long_form_fit", "ambiguity", "nested"),
    *("annotated_concept", "letter_case", "size", "edges", "trimmed", "count_text"),
    *("count_spelling_and_concept", "count_stems_and_concept", "count_concept_and_route"),
    *("count_clue_in_set", "span_probability", "twin_conventions", "other_guidelines", "species"),
    "citations",
]
_IDLE = {*_OF_ID_TAGGER, "lengthened", "derived", "guessed_word", "name_words"}
# For the bundled sets that corpora teach. With so much to learn from, the rest only costs time.
CURRENT_SPEC = Spec(
    routes=[name for name in _THOROUGH.routes if name not in _IDLE],
    caps=replace(
        _THOROUGH.caps,
        span_thresholds=[0.3],
        nearby_words=0,
        min_first_probability=0.03,
        keeps_tidy=True,
        drops_early=True,
        min_cut_odds=-8,
        min_split_odds=-6,
        copies_heads=True,
    ),
    features=_FIRST_FEATURES,
    context_features=[
        *(name for name in _THOROUGH.features if name not in {*_FIRST_FEATURES, *_IDLE}),
        *(name for name in _THOROUGH.context_features if name not in _IDLE),
        "other_name_words",
    ],
)
# For an ontology that training never saw. Nothing in it depends on a set, a memory or a tagger.
BASE_SPEC = Spec(
    routes=["phrase", "genus", "expanded", "defined", "paraphrased"],
    caps=replace(
        _THOROUGH.caps,
        settles_species=False,
        concepts_a_place=8,
        keeps_longest=True,
        reads_notes=True,
        min_joint_probability=1.0,
        min_first_probability=0.02,
        min_credit=0.3,
        min_name_probability=0.05,
    ),
    features=[
        *("route", "support", "name_likeness", "long_form_fit", "ambiguity", "nested"),
        *("letter_case", "size", "gap", "edges", "neighbour_kinds", "plural", "sentence_start"),
        *("word_in_document", "abbreviation", "latin_initial", "paraphrase", "generality"),
        *("prominence", "short_list", "words_in_ontology", "word_habits", "word_class"),
    ],
    context_features=[
        *("first_probability", "first_credit", "rivals", "repeats", "best_elsewhere"),
        *("definition", "name_words", "pooled_hidden"),
    ],
)
# For a user's corpus, which may be small: it corrects the base scorer.
ADAPTER_SPEC = Spec(
    routes=[*_THOROUGH.routes, "suggested", "resembling", "modified"],
    caps=replace(_THOROUGH.caps, span_thresholds=[0.5, 0.2, 0.05], reads_notes=True),
    features=[
        *_THOROUGH.features,
        *("base_opinion", "resemblance", "generality", "words_in_ontology", "word_habits"),
        "word_class",
    ],
    context_features=_THOROUGH.context_features,
)
