"""Open a pipeline and choose the annotation sets that it reports."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from spacy.language import Language

from ..errors import InputError, check_sets
from ..io.checksums import verify
from ..linking.scorer import BASE, CandidateScorer
from ..mentions import ENCODER, HARMONISER, ID_TAGGER, MATCHER, SOURCES, SPAN_TAGGER
from ..resolve.variants import VARIANT
from .context import CONTEXT
from .cross_references import parse_prefixes
from .files import Paths, UserFiles, list_paths
from .matcher import OntologyMatcher, find_matcher
from .narrowing import Ids, to_list
from .roles import Roles
from .saving import opening_pipeline
from .span_tagger import SpanTagger

BUNDLED = Path(__file__).parent.parent / "bundled"
ALL = "all"
MAX_LENGTH = 5_000_000
_FACTORIES = (*SOURCES, HARMONISER)


def load_pipeline(
    name: str | Path = BUNDLED,
    sets: str | Iterable[str] | None = None,
    ontologies: Mapping[str, str | Path] | None = None,
    strategy: str | Mapping[str, str] | None = None,
    threshold: float | None = None,
    *,
    synonyms: Paths = None,
    block: Paths = None,
    classes: bool = False,
    conventions: str | None = None,
    nested: bool = False,
    under: Ids = None,
    not_under: Ids = None,
    context: bool = False,
    cues: Paths = None,
    encoding: str | None = None,
    xrefs: Ids = None,
    sentences: bool = False,
    **spacy_options: Any,
) -> Language:
    """Load a pipeline by path or package name. The arguments are those of `load`."""
    files = UserFiles.of(ontologies, synonyms, block, encoding)
    wanted = None if sets in (None, ALL) else [*to_list(sets), *(ontologies or ())]
    try:
        # spaCy's own error says best what is wrong with an override.
        with nullcontext() if spacy_options.get("config") else opening_pipeline(Path(name)):
            nlp = util.load_model(name, **spacy_options)
    except OSError as error:
        raise InputError(
            f"{name}: not a pipeline's folder or the name of an installed one. {error}"
        ) from None
    if not (pipes := find_pipes(nlp)):
        raise InputError(f"{name}: this pipeline has no component of spacy-parallel-cr.")
    # spaCy's own limit is for the memory that a parser takes.
    if _has_only_ours(nlp):
        nlp.max_length = MAX_LENGTH
    settings = {"strategy": strategy, "threshold": threshold, "conventions": conventions}
    choices = {"nested": bool(nested), "under": to_list(under), "not_under": to_list(not_under)}
    choices |= {"xrefs": parse_prefixes(xrefs), "sentences": bool(sentences)}
    if any(choices.values()) and not list_harmonisers(nlp):
        raise InputError(
            "`nested`, `under`, `not_under`, `xrefs` and `sentences` are settings of the "
            "harmoniser, which this pipeline lacks."
        )
    given = {key: value for key, value in settings.items() if value is not None}
    _configure_harmonisers(nlp, given | {key: value for key, value in choices.items() if value})
    for pipe_name in pipes:
        # The pipeline holds what its config's files said, wherever they are now.
        config = nlp.get_pipe_config(pipe_name)
        if config.get("ontologies"):
            config["sets"] = pipes[pipe_name].sets
        config.update({key: None for key in UserFiles._fields if config.get(key)})
    if files:
        add_files(nlp, files, sets=wanted)
    if conventions is not None:
        if not list_harmonisers(nlp):
            raise InputError(
                "Conventions are a setting of the harmoniser, which this pipeline lacks."
            )
        (matcher := get_matcher(nlp)).follow(conventions)
        matcher.check_conventions()
    if sets == ALL:
        for each in {nlp, find_working_pipeline(nlp)}:
            select_sets(each, None)
    elif wanted is not None:
        select_sets(nlp, wanted)
    if classes:
        _report_classes(nlp)
    if (cue_files := list_paths(cues)) or context:
        _add_context(nlp, cue_files, encoding)
    # Errors and warnings come now, and not once in each worker.
    for harmoniser in list_harmonisers(nlp):
        harmoniser.prepare()
    return nlp


def list_default_sets(nlp: Language | None) -> list[str]:
    """What a harmoniser reports if it is given no sets. None stands for the bundled pipeline."""
    if nlp is None:
        return _read_bundled_sets()[HARMONISER]
    pipes = [find_pipes(nlp, factory).values() for factory in (MATCHER, ID_TAGGER)]
    sets = [s for pipe in chain(*pipes) for s in pipe.labels if pipe.sets is None or s in pipe.sets]
    return sets + [VARIANT] * any(name in sets for name in _list_needs(nlp, [VARIANT]))


def list_reported_sets(nlp: Language) -> list[str]:
    """Those of its harmonisers, or without any those of its matcher."""
    sets = [name for pipe in list_harmonisers(nlp) for name in pipe.labels]
    return list(dict.fromkeys(sets)) or list_default_sets(nlp)


def expand_groups(nlp: Language | None, names: Iterable[str]) -> list[str]:
    """With the sets of each group in its place. None stands for the bundled pipeline."""
    groups = _list_groups(nlp)
    labels = () if nlp is None else _list_labels(nlp, *SOURCES)
    members = ([name] if name in labels else groups.get(name, [name]) for name in names)
    return list(dict.fromkeys(chain(*members)))


def _list_groups(nlp: Language | None) -> dict[str, Sequence[str]]:
    if nlp is None:
        return dict(read_bundled_roles().groups)
    return {k: sets for pipe in list_harmonisers(nlp) for k, sets in pipe.roles.groups.items()}


def _list_needs(nlp: Language, sets: Collection[str]) -> list[str]:
    return [name for pipe in list_harmonisers(nlp) for name in pipe.roles.list_needs(sets)]


def list_classes(nlp: Language | None) -> list[str]:
    """The span tagger's heads that need no ID: those without any, and the open sets."""
    if nlp is None:
        return [s for s in _read_bundled_sets()[SPAN_TAGGER] if s not in list_default_sets(None)]
    linked = _list_labels(nlp, MATCHER, ID_TAGGER)
    closed = linked.keys() - {s for pipe in list_harmonisers(nlp) for s in pipe.roles.open_sets}
    return [label for label in _list_labels(nlp, SPAN_TAGGER) if linked and label not in closed]


@cache
def read_bundled_roles() -> Roles:
    cfg: Any = srsly.read_json(BUNDLED / HARMONISER / "cfg")
    return Roles(**cfg["roles"])


def read_bundled_base() -> CandidateScorer:
    return read_bundled_scorer(BASE)


def read_bundled_scorer(name: str) -> CandidateScorer:
    verify(BUNDLED / HARMONISER)
    return CandidateScorer.from_disk(BUNDLED / HARMONISER / name)


@cache
def _read_bundled_sets() -> dict[str, list[str]]:
    """spaCy asks for a component's labels often, and that should not load a pipeline."""
    components = util.load_config(BUNDLED / "config.cfg")["components"]
    return {name: components[name]["sets"] for name in (HARMONISER, SPAN_TAGGER)}


def _report_classes(nlp: Language) -> None:
    classes = list_classes(find_working_pipeline(nlp))
    if not classes:
        raise InputError("This pipeline has no classes: each of its sets has IDs.")
    _configure_harmonisers(nlp, {"classes": True})


def has_context(nlp: Language) -> bool:
    return any(name in nlp.pipe_names for name in find_pipes(nlp, CONTEXT))


def switch_context(nlp: Language, is_wanted: bool) -> None:
    if is_wanted and not has_context(nlp):
        _add_context(nlp, [], None)
    for name in () if is_wanted else find_pipes(nlp, CONTEXT):
        nlp.disable_pipe(name)


def _add_context(nlp: Language, cues: Sequence[Path], encoding: str | None) -> None:
    """If the pipeline has the component, these cues replace those that it was given."""
    name = next(iter(find_pipes(nlp, CONTEXT)), None)
    config = {"cues": list(map(str, cues)), "encoding": encoding}
    if name is None:
        nlp.add_pipe(name := CONTEXT, config=config)
    else:
        nlp.enable_pipe(name)
        if cues:
            nlp.replace_pipe(name, CONTEXT, config=config)
    # It holds what the files said, and a job must not depend on how their paths were written.
    find_pipes(nlp, CONTEXT)[name].get_table()
    nlp.get_pipe_config(name).update(dict.fromkeys(config))
    nlp.meta.get("cues", {}).pop(name, None)


def find_working_pipeline(nlp: Language) -> Language:
    """The pipeline itself, or the one that its harmoniser runs if that stands alone."""
    for pipe in list_harmonisers(nlp):
        if pipe.stands_alone():
            return pipe.get_inner()
    return nlp


def get_matcher(nlp: Language) -> OntologyMatcher:
    matcher = find_matcher(find_working_pipeline(nlp))
    if matcher is None:
        raise InputError(f"This pipeline has no {MATCHER!r}, and so no place for ontologies.")
    return matcher


def add_files(
    nlp: Language, files: UserFiles, can_wait: bool = False, sets: Sequence[str] | None = None
) -> None:
    """Give the files to the pipeline's matcher, and have their ontologies reported.

    `sets` are those that will be reported, if the user has chosen any.
    """
    working = find_working_pipeline(nlp)
    get_matcher(working).add_files(files, can_wait, sets and expand_groups(working, sets))
    for each in {nlp, working}:
        for name, pipe in find_pipes(each).items():
            pipe.sets = each.get_pipe_config(name)["sets"] = files.extend_sets(pipe.sets)
    if working is not nlp:
        nlp.meta["ontologies"] = working.meta["ontologies"]


def describe_sets(nlp: Language) -> dict[str, dict[str, Any]]:
    """For each set: whether it is reported, its ontology's source and size, and a user's rules."""
    working = find_working_pipeline(nlp)
    matcher = find_matcher(working) or OntologyMatcher()
    pipes = [*find_pipes(working).values(), *find_pipes(nlp).values()]
    reported = next((pipe.sets for pipe in reversed(pipes) if pipe.sets is not None), None)
    reported = reported and expand_groups(working, reported)
    described, classes = {}, list_classes(working)
    for name in sorted(_list_labels(working, *SOURCES)):
        is_reported = name in list_default_sets(working) if reported is None else name in reported
        is_reported |= name in classes and any(pipe.classes for pipe in list_harmonisers(nlp))
        entry: dict[str, Any] = {"reported": is_reported, "class": name in classes}
        if name in matcher.lexicons:
            entry |= matcher.lexicons[name].describe(name)
            entry["synonyms"] = sum(rule.set == name for rule in matcher.curation.synonyms)
            entry["blocked"] = sum(rule.set in ("", name) for rule in matcher.curation.blocked)
        described[name] = entry
    return described


def _configure_harmonisers(nlp: Language, settings: dict[str, Any]) -> None:
    for name, pipe in find_pipes(nlp, HARMONISER).items():
        vars(pipe).update(settings)
        pipe.check_settings()
        nlp.get_pipe_config(name).update(settings)


def _has_only_ours(nlp: Language) -> bool:
    ours = ENCODER, CONTEXT, *_FACTORIES
    return all(nlp.get_pipe_meta(name).factory in ours for name in nlp.pipe_names)


def pipeline_from_bytes(config: str, data: bytes) -> Language:
    return util.load_model_from_config(util.load_config_from_str(config)).from_bytes(data)


def select_sets(nlp: Language, sets: Iterable[str] | None) -> None:
    """Have our components work on these sets alone, or with None on all that they know.

    The span tagger always looks for its classes too.
    """
    pipes = find_pipes(nlp)
    if sets is not None:
        sets = list(dict.fromkeys(sets))
        if known := _list_labels(nlp, *SOURCES):
            sets = expand_groups(nlp, sets)
            check_sets(sets, [*known, *_list_groups(nlp)])
    for name, pipe in pipes.items():
        pipe.sets = sets
        if sets is not None and pipe not in list_harmonisers(nlp):
            classes = list_classes(nlp) if isinstance(pipe, SpanTagger) else []
            pipe.sets = list(dict.fromkeys([*sets, *_list_needs(nlp, sets), *classes]))
        nlp.get_pipe_config(name)["sets"] = pipe.sets


def list_harmonisers(nlp: Language) -> list[Any]:
    return list(find_pipes(nlp, HARMONISER).values())


def _list_labels(nlp: Language, *factories: str) -> dict[str, None]:
    return dict.fromkeys(s for pipe in find_pipes(nlp, *factories).values() for s in pipe.labels)


def find_pipes(nlp: Language, *factories: str) -> dict[str, Any]:
    """Our components by name, or those of them that these factories made."""
    wanted = factories or _FACTORIES
    return {n: pipe for n, pipe in nlp.components if nlp.get_pipe_meta(n).factory in wanted}
