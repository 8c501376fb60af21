"""`parallel-cr summarise`"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from typer import Argument, Option

from ..components.loading import (
    BUNDLED,
    find_working_pipeline,
    get_matcher,
    list_classes,
    list_default_sets,
    list_harmonisers,
    load_pipeline,
    select_sets,
)
from ..components.matcher import OntologyMatcher, find_matcher
from ..components.span_tagger import SpanTagger
from ..errors import InputError
from ..evaluation.lineages import Lineages
from ..evaluation.pairs import count_pairings, find_pairings, list_pairings
from ..evaluation.summary import Row, count_concepts, find_unlinked, find_unlisted, list_wordings
from ..io.document import Document
from ..io.format_table import MENTION_READERS
from ..io.formats.rows import render_row
from ..io.formats.workbook_writer import render_workbook
from ..io.inputs import find_sources
from ..io.revisions import read_latest
from ..io.spans import get_mentions
from ..io.streams import STANDARD_STREAM, ReadOptions
from ..linking.suggestions import suggest_wordings
from ..mentions import HARMONISER, ID_TAGGER, MATCHER, SPAN_TAGGER, Mention
from ..text.tokenizer import TidyTokens
from .messages import Messages, reporting
from .options import Encoding, Model, Sets, parse_chosen_sets, parse_ontologies
from .output import check_output, write_output


def summarise(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT", readable=False, help="Annotated files or folders, or -."),
    ],
    wordings: Annotated[
        bool, Option("--wordings", help="List wordings that have no ID or are not yet synonyms.")
    ] = False,
    roll_up: Annotated[
        bool, Option("--roll-up", help="Count a mention for its concept's ancestors too.")
    ] = False,
    roll_up_to: Annotated[
        list[str] | None,
        Option(metavar="ID", help="In its set, count mentions for this ancestor only. Repeatable."),
    ] = None,
    pairs: Annotated[
        str | None,
        Option(metavar="A,B", help="Count these two sets' concepts that share a sentence."),
    ] = None,
    sentences: Annotated[
        bool, Option("--sentences", help="With --pairs, list every sentence and do not count.")
    ] = False,
    min_count: Annotated[
        int, Option(min=1, metavar="N", help="Leave out rows with a lower count.")
    ] = 1,
    sets: Sets = None,
    input_format: Annotated[
        str | None, Option("--from", metavar="FORMAT", help="Default: recognised from the files.")
    ] = None,
    output: Annotated[
        Path,
        Option(metavar="FILE", show_default=False, help="TSV, .csv or .xlsx. Default: stdout."),
    ] = STANDARD_STREAM,
    model: Model = None,
    ontology: Annotated[
        list[str] | None,
        Option(metavar="NAME=FILE", help="Names and hierarchy for set NAME. Repeatable."),
    ] = None,
    synonyms: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Synonyms for --wordings to leave out.")
    ] = None,
    block: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Blocked terms for --wordings to leave out.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Count annotated documents' concepts or pairs of them, or list wordings to curate."""
    with reporting() as messages:
        if wordings and roll_up:
            raise InputError("--roll-up is for concepts. Give it without --wordings.")
        if (roll_up_to or pairs is not None) and (wordings or roll_up):
            raise InputError("--roll-up-to and --pairs go with neither --wordings nor --roll-up.")
        if sentences and (pairs is None or min_count > 1):
            raise InputError("--sentences lists all of --pairs A,B. Give that, and no --min-count.")
        if (synonyms or block) and not wordings:
            raise InputError("--synonyms and --block are for --wordings. Counts follow the input.")
        names, ontologies = parse_chosen_sets(sets, ontology), parse_ontologies(ontology)
        if pairs is not None:
            names = _parse_pair(pairs, names)
        check_output(output, [*inputs, *ontologies.values(), *(synonyms or ()), *(block or ())])
        options = ReadOptions(encoding)
        sources = find_sources(inputs, input_format, MENTION_READERS, messages.warn, options)
        documents = read_latest(sources, messages.tell, messages.fail)
        nlp = load_pipeline(
            model or BUNDLED, None, ontologies, synonyms=synonyms, block=block, encoding=encoding
        )
        nlp = find_working_pipeline(nlp)
        matcher = find_matcher(nlp) or OntologyMatcher()
        if names:
            documents = keep_sets(documents, names, messages.warn)
        if roll_up_to:
            lineages = Lineages(matcher.lexicons)
            chosen = lineages.choose(roll_up_to)
            documents = _check_chosen(lineages.lift(documents, chosen), chosen, messages.warn)
        rows: Iterable[Row]
        if pairs and names:
            sides = names[0], names[-1]
            found = find_pairings(documents, sides, matcher.lexicons, messages.warn, messages.fail)
            rows = list_pairings(found) if sentences else count_pairings(found, min_count)
        elif wordings:
            rows = list_wordings(_add_unlinked(documents, nlp, messages), matcher, min_count)
        else:
            rows = count_concepts(documents, matcher.lexicons, roll_up, min_count, messages.warn)
        if (suffix := output.suffix.lower()) == ".xlsx":
            write_output(render_workbook(list(map(str, row)) for row in rows), output)
        else:
            write_output(
                (render_row(row, "," if suffix == ".csv" else "\t") for row in rows), output
            )


def _parse_pair(value: str, sets: list[str] | None) -> list[str]:
    names = [name.strip() for name in value.split(",")]
    if sets or len(names) > 2 or not all(names):
        raise InputError("--pairs takes two sets, as in --pairs Gene,Disease, and needs no --sets.")
    return list(dict.fromkeys(names))


def _check_chosen(
    documents: Iterable[Document],
    chosen: Mapping[str, Mapping[str, str]],
    warn: Callable[[str], None],
) -> Iterator[Document]:
    seen: set[str] = set()
    for document in documents:
        seen.update(mention.id for mention in document.mentions if mention.set in chosen)
        yield document
    if not seen:
        warn(f"No mention lies below --roll-up-to. Its concepts are of {', '.join(chosen)}.")


def keep_sets(
    documents: Iterable[Document], names: list[str], warn: Callable[[str], None]
) -> Iterator[Document]:
    seen: set[str] = set()
    for document in documents:
        seen.update(document.sets or (), (mention.set for mention in document.mentions))
        # Mentions with no set belong to the one that is named.
        mentions = [
            m._replace(set=m.set or names[0] * (len(names) == 1)) for m in document.mentions
        ]
        yield replace(document, mentions=[m for m in mentions if m.set in names], sets=names)
    if (absent := [name for name in names if name not in seen]) and "" not in seen:
        warn(f"The input has no set {', '.join(absent)}. It has {', '.join(sorted(seen))}.")


def _add_unlinked(
    documents: Iterable[Document], nlp: Language, messages: Messages
) -> Iterator[Document]:
    """Each document, with what the span tagger and the base scorer find beside its mentions."""
    tagger = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, SpanTagger)), None)
    default_sets = list_default_sets(nlp) + list_classes(nlp)
    harmonisers, seen = list_harmonisers(nlp), set[str]()
    # From here on, the default is every set that the pipeline has.
    select_sets(nlp, None)
    known = list_default_sets(nlp) + list_classes(nlp)
    untrained = [name for name in known for pipe in harmonisers[:1] if pipe.is_untrained(name)]
    unused = [name for name in (ID_TAGGER, MATCHER, HARMONISER) if name in nlp.pipe_names]
    for document in documents:
        if any(mention.end > len(document.text) for mention in document.mentions):
            messages.fail(
                f"Document {document.id!r} comes without its text, which --wordings needs."
            )
            continue
        # Few formats say which sets were looked for. Then the mentions so far must tell.
        seen.update(mention.set for mention in document.mentions if mention.set)
        is_default = not seen or any(name in known and name not in untrained for name in seen)
        likely = {*default_sets, *seen} if is_default else seen
        sets = (document.sets or likely) if len(document.text) <= nlp.max_length else ()
        # A lone surrogate, which spaCy refuses, becomes one other character.
        text = document.text.encode(errors="replace").decode()
        added: list[Mention] = []
        if own := [name for name in untrained if name in sets]:
            engine = get_matcher(nlp).dictionary, harmonisers[0].get_base()
            added += find_unlisted(document, suggest_wordings(TidyTokens(text), own, *engine))
        if tagger and any(name in sets for name in tagger.labels):
            with nlp.memory_zone():
                spans = get_mentions(nlp(text, disable=unused), SPAN_TAGGER)
            added += find_unlinked(document, [span for span in spans if span.set in sets])
        yield replace(document, mentions=[*document.mentions, *added])
    if unknown := sorted(seen.difference(known)):
        messages.warn(f"No ontology for the sets {unknown}. Give --ontology NAME=FILE for theirs.")
