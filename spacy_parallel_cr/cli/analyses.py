"""The commands of `parallel-cr study` that repeat the analyses of Furrer et al. 2020."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Argument, Option

from ..components.loading import BUNDLED, find_working_pipeline, get_matcher, load_pipeline
from ..components.matcher import OntologyMatcher, find_matcher
from ..errors import InputError, check_extra
from ..evaluation.tables import Table
from ..io.atomic import write_chunks, write_file
from ..io.format_table import MENTION_READERS
from ..io.inputs import find_sources
from ..io.revisions import read_latest
from ..io.streams import name_source
from ..ontology.readers import read_ontology
from ..studies import harmonisation
from ..studies.frequencies import outline_ranking, rank_concepts, tabulate_ranking
from ..studies.gold import find_hierarchies, list_stand_ins, read_gold
from ..studies.ranking import read_results, tabulate_best
from ..studies.simplification import measure_bounds, outline_bounds, tabulate_bounds
from .messages import reporting
from .options import Model, Sets, parse_chosen_sets, parse_ontologies
from .summarise import keep_sets

DEFAULT_OUTPUT = Path("metrics/analyses")
PLOT_MODULES = ("matplotlib", "PIL")

GoldPath = Annotated[
    Path, Argument(metavar="GOLD", help="File or folder, in any annotated format, with its text.")
]
Ontologies = Annotated[
    list[str] | None, Option(metavar="NAME=FILE", help="The ontology of set NAME. Repeatable.")
]
InputFormat = Annotated[str | None, Option("--from", metavar="FORMAT", help="Default: by content.")]
Output = Annotated[Path, Option(metavar="DIR", help="The folder for the tables and plots.")]


def simplification(
    gold_path: GoldPath,
    sets: Sets = None,
    ontology: Ontologies = None,
    input_format: InputFormat = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Find the best F1 that one label a token allows."""
    with reporting() as messages:
        names, files = parse_chosen_sets(sets, ontology), parse_ontologies(ontology)
        (table,) = _name_files(output, ["simplification.tsv"], [gold_path, *files.values()])
        ontologies = {name: read_ontology(path) for name, path in files.items()}
        gold = read_gold(gold_path, names, ontologies, input_format, messages.warn)
        gold.check_texts()
        hierarchies = find_hierarchies(gold, ontologies, messages.warn)
        documents = tqdm(gold.documents, "Simplifying", unit=" documents", delay=2, disable=None)
        bounds = measure_bounds(documents, hierarchies)
        write_file(tabulate_bounds(bounds).render_tsv(), table)
        _show([outline_bounds(bounds)], [table], list_stand_ins(hierarchies))


def strategies(
    gold_path: GoldPath,
    model: Model = None,
    train: Annotated[
        Path | None,
        Option(metavar="PATH", help="The pipeline's training corpus, to score unseen concepts."),
    ] = None,
    sets: Sets = None,
    ontology: Ontologies = None,
    input_format: InputFormat = None,
    output: Output = DEFAULT_OUTPUT,
    conventions: Annotated[
        str | None, Option(metavar="NAME", help="Keep to a corpus's concepts: craft.")
    ] = None,
) -> None:
    """Score and plot every harmonisation strategy."""
    with reporting() as messages:
        check_extra("studies", "This plot", *PLOT_MODULES)
        from ..studies.concept_plots import plot_strategies

        names, files = parse_chosen_sets(sets, ontology), parse_ontologies(ontology)
        written = ["strategies.json", "strategies.tsv", "strategies.png", "strategies-unseen.tsv"]
        paths = _name_files(output, written, filter(None, [gold_path, train, *files.values()]))
        record, table, plot, unseen_table = paths
        ontologies = {name: read_ontology(path) for name, path in files.items()}
        gold = read_gold(gold_path, names, ontologies, input_format, messages.warn)
        gold.check_texts()
        nlp = load_pipeline(model or BUNDLED, None, files, conventions=conventions)
        gold = harmonisation.match_sets(nlp, gold, messages.warn)
        training = train and read_gold(train, gold.sets, ontologies, input_format, messages.warn)
        matcher = find_matcher(find_working_pipeline(nlp)) or OntologyMatcher()
        hierarchies = find_hierarchies(gold, {**matcher.lexicons, **ontologies}, messages.warn)
        stand_ins = list_stand_ins(hierarchies)

        runs = harmonisation.run_strategies(nlp, gold)
        scores = harmonisation.score_strategies(runs, hierarchies, gold)
        write_file([json.dumps(scores, indent=2), "\n"], record)
        write_file(harmonisation.tabulate_scores(scores).render_tsv(), table)
        write_file([plot_strategies(scores, harmonisation.find_calibration(nlp), stand_ins)], plot)
        shown = [harmonisation.outline_scores(scores, measure) for measure in ("f1", "ser")]
        if training:
            unseen = harmonisation.score_unseen(runs, hierarchies, gold, training)
            write_file(harmonisation.tabulate_unseen(unseen).render_tsv(), unseen_table)
            shown.append(harmonisation.outline_unseen(unseen))
        else:
            # An earlier run's table would pass for this one's.
            paths.pop().unlink(missing_ok=True)
        _show(shown, paths, stand_ins)


def best_strategies(
    scores: Annotated[
        Path, Argument(metavar="SCORES", help="A cross-validation.json or a strategies.json.")
    ],
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Name each set's best fixed strategy by SER and by F1."""
    with reporting():
        (table,) = _name_files(output, ["best-strategies.tsv"], [scores])
        best = tabulate_best(read_results(scores))
        write_file(best.render_tsv(), table)
        _show([best], [table])


def frequencies(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", readable=False, help="Annotated files or folders, or -."),
    ],
    sets: Sets = None,
    ontology: Ontologies = None,
    input_format: InputFormat = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Plot the frequency of concepts against their rank."""
    with reporting() as messages:
        check_extra("studies", "This plot", *PLOT_MODULES)
        from ..studies.concept_plots import plot_frequencies

        names, files = parse_chosen_sets(sets, ontology), parse_ontologies(ontology)
        written = ["frequencies.tsv", "frequencies.png"]
        table, plot = _name_files(output, written, [*inputs, *files.values()])
        found = find_sources(inputs, input_format, MENTION_READERS, messages.warn)
        documents = read_latest(found, messages.tell, messages.fail)
        if names:
            documents = keep_sets(documents, names, messages.warn)
        lexicons = get_matcher(load_pipeline(BUNDLED, None, files)).lexicons
        progress = tqdm(documents, "Counting", unit=" documents", delay=2, disable=None)
        ranking = rank_concepts(progress, lexicons, messages.warn)
        if not ranking:
            sources = ", ".join(str(name_source(path)) for path in inputs)
            raise InputError(f"{sources}: there is no mention with a concept ID to count.")
        write_file(tabulate_ranking(ranking).render_tsv(), table)
        write_file([plot_frequencies(ranking)], plot)
        _show([outline_ranking(ranking)], [table, plot])


def _name_files(output: Path, names: Iterable[str], inputs: Iterable[Path]) -> list[Path]:
    """The paths to write, checked before the work is done."""
    existing = next(folder for folder in (output, *output.absolute().parents) if folder.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file, and the --output of a study must be a folder.")
    paths = [output / name for name in names]
    for source in inputs:
        # A table in an input folder would be read as a corpus by the next run.
        if any(path.resolve().is_relative_to(source.resolve()) for path in paths):
            raise InputError(f"{output}: this would write to the input {source}. Change --output.")
    return paths


def _show(tables: Iterable[Table], paths: Iterable[Path], stand_ins: Iterable[str] = ()) -> None:
    write_chunks(["\n".join(table.render_text() for table in tables)], sys.stdout.buffer)
    if listed := ", ".join(stand_ins):
        print(f"Scored with a stand-in for CRAFT's ontology: {listed}.", file=sys.stderr)
    print(f"Wrote {', '.join(map(str, paths))}.", file=sys.stderr)
