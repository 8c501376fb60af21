"""Write the tables, the plots and one self-contained page from the results in a folder."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from ..errors import InputError
from ..io.atomic import write_file
from .curves import Curve, make_curves
from .experiments import Experiment, read_experiments
from .orthography import SIGNIFICANCE, Profile, read_profiles
from .plots import plot_merged, plot_profiles, plot_specific
from .power_law import MAX_PLATEAU_ERROR
from .tables import Table, tabulate_fits, tabulate_full_size, tabulate_points, tabulate_profiles

REPORT_FILE = "report.html"
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Generalisation studies</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 80em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; margin-bottom: 1em; display: block; overflow-x: auto; }
th, td { padding: 3px 6px; text-align: left; border-top: 1px solid #ddd; }
.number { text-align: right; font-variant-numeric: tabular-nums; }
img { display: block; max-width: 100%; margin: 1em 0; }
</style>
</head>
<body>
<h1>Generalisation studies</h1>
<p>After Galea, Laponogov and Veselkov 2018, <i>Exploiting and assessing multi-source data for
supervised biomedical named entity recognition</i>.</p>
"""
_FULL_SIZE = """<h2>F-scores at full size</h2>
<p>A mention counts if both its ends are right. For each test corpus, a model learns from that
corpus alone (corpus-specific), from all corpora of the class (merged), or from all but that one
(leave-corpus-out).</p>
"""
_SPECIFIC = """<h2>Figure 1: training on one corpus</h2>
<p>The thick line is the test split of the corpus that was trained on.</p>
"""
_MERGED = """<h2>Figure 2: training on merged corpora</h2>
<p>The grey band is the power law that was fitted to the document-weighted mean, or to the only
corpus, drawn to twice the data.</p>
"""
_FITS = f"""<h2>What more data would bring</h2>
<p>F = (1 − a) − b·x<sup>c</sup> for x documents, fitted to the points above 0. The plateau 1 − a is
undetermined where the best fit levels off only at F = 1, or where its standard error is above
{MAX_PLATEAU_ERROR}. The doubling gain is the F-score that twice the documents would add.</p>
"""
_ORTHOGRAPHY = f"""<h2>Figure 3: characteristic orthographic features</h2>
<p>A cell is filled if the feature is more common in the class's words than in the corpus's other
words, and the mean q-value of the balanced samples plus its standard deviation is below
{SIGNIFICANCE}.</p>
"""


def write_report(output: Path) -> Path:
    experiments, profiles = read_experiments(output), read_profiles(output)
    if not experiments and not profiles:
        raise InputError(
            f"{output} holds no results. Run `parallel-cr study curves` or `parallel-cr study "
            "orthography` with this --output first."
        )
    plots: dict[str, bytes] = {}
    page = [_HEAD]
    if experiments:
        curves = [curve for experiment in experiments for curve in make_curves(experiment)]
        write_file(tabulate_points(curves).render_tsv(), output / "curves.tsv")
        write_file(tabulate_fits(curves).render_tsv(), output / "fits.tsv")
        write_file(tabulate_full_size(curves).render_tsv(), output / "full-size.tsv")
        page += [_describe_run("Learning curves", experiments), *_render_curves(curves, plots)]
    if profiles:
        write_file(tabulate_profiles(profiles).render_tsv(), output / "orthography.tsv")
        page += [_ORTHOGRAPHY, _describe_run("Samples", profiles)]
        page.append(_add_plot("orthography", plot_profiles(profiles), plots))
    _replace_plots(plots, output)
    write_file([*page, "</body>\n</html>\n"], output / REPORT_FILE)
    return output / REPORT_FILE


def _describe_run(subject: str, results: Sequence[Experiment] | Sequence[Profile]) -> str:
    caution = " <b>This is a quick run on a small sample: do not quote its figures.</b>"
    return f"<p>{subject} with seed {results[0].seed}.{caution * results[0].is_quick}</p>\n"


def _render_curves(curves: Sequence[Curve], plots: dict[str, bytes]) -> Iterator[str]:
    yield from _render_table(_FULL_SIZE, tabulate_full_size(curves))
    # An experiment at full size only has no curve to draw.
    drawn = [curve for curve in curves if curve.experiment.n_points > 1]
    specific = [curve for curve in drawn if curve.trained_on]
    merged = [curve for curve in drawn if not curve.trained_on]
    if specific:
        yield _SPECIFIC
    for name, own in _group(specific, lambda e: f"{e.tagger}-{e.class_name}").items():
        yield _add_plot(f"specific-{name}", plot_specific(own), plots)
    if merged:
        yield _MERGED
    for name, own in _group(merged, lambda e: e.tagger).items():
        yield _add_plot(f"merged-{name}", plot_merged(own), plots)
    yield from _render_table(_FITS, tabulate_fits(curve for curve in merged if curve.is_overall))


def _render_table(introduction: str, table: Table) -> list[str]:
    return [introduction, table.render_html()] if table.rows else []


def _group(curves: Iterable[Curve], key: Callable[[Experiment], str]) -> dict[str, list[Curve]]:
    groups: dict[str, list[Curve]] = {}
    for curve in curves:
        groups.setdefault(key(curve.experiment), []).append(curve)
    return groups


def _add_plot(name: str, image: bytes, plots: dict[str, bytes]) -> str:
    """Note the image under a name that is safe for a file, and give it as an HTML element."""
    stem = re.sub(r"[^\w-]", "_", name.lower(), flags=re.ASCII)[:100]
    plots[f"{stem}.{len(plots)}" if stem in plots else stem] = image
    return f'<img alt="{escape(name)}" src="data:image/png;base64,{b64encode(image).decode()}">\n'


def _replace_plots(plots: dict[str, bytes], output: Path) -> None:
    folder = output / "plots"
    for stale in [*folder.glob("specific-*.png"), *folder.glob("merged-*.png")]:
        stale.unlink()
    for stem, image in plots.items():
        write_file([image], folder / f"{stem}.png")
