from collections import Counter

import numpy as np
import pytest
from scipy.optimize import curve_fit
from scipy.stats import fisher_exact

from spacy_parallel_cr import Mention
from spacy_parallel_cr.corpora.aggregate import Corpus
from spacy_parallel_cr.io.document import Document
from spacy_parallel_cr.studies.crf import train_crf
from spacy_parallel_cr.studies.designs import choose_sizes
from spacy_parallel_cr.studies.orthography import Profile, count_words, find_q_values
from spacy_parallel_cr.studies.power_law import fit_power_law
from spacy_parallel_cr.studies.sampling import QUICK_TRAIN_CHARACTERS, take_quick_sample
from spacy_parallel_cr.studies.word_features import FEATURES, find_features

SIZES = np.array([10, 26, 64, 160, 400, 1000])


def law(x, a, b, c):
    return (1 - a) - b * x**c


def annotate(text, sets=None, **words):
    spans = ((name, text.index(word), len(word)) for name, word in words.items())
    return Document(text, text, [Mention(((i, i + n),), name) for name, i, n in spans], sets)


@pytest.mark.parametrize("known", [(0.2, 1.5, -0.5), (0.05, 0.6, -0.15), (0.3, 9.0, -1.2)])
def test_the_fit_recovers_known_parameters(known):
    fit = fit_power_law(SIZES, law(SIZES, *known))
    assert fit[:3] == pytest.approx(known, rel=1e-3)
    assert fit.rmse < 1e-5
    assert fit.plateau == pytest.approx(1 - known[0], abs=1e-3)
    assert fit.doubling_gain == pytest.approx(law(2000, *known) - law(1000, *known), rel=1e-3)


def test_a_noisy_fit_and_its_error_agree_with_curve_fit():
    sizes = np.geomspace(10, 1000, 30)
    scores = law(sizes, 0.2, 1.5, -0.5) + np.random.default_rng(0).normal(0, 0.01, len(sizes))
    parameters, covariance = curve_fit(law, sizes, scores, [0.2, 1.5, -0.5])
    fit = fit_power_law(sizes, scores)
    assert fit[:3] == pytest.approx(parameters, rel=1e-3)
    assert fit.plateau_error == pytest.approx(covariance[0, 0] ** 0.5, rel=1e-2)
    assert abs(fit.plateau - 0.8) < 3 * fit.plateau_error
    assert fit.rmse == pytest.approx(0.01, rel=0.3)


def test_a_curve_that_does_not_level_off_has_no_plateau():
    fit = fit_power_law(SIZES, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert fit.plateau is None
    assert fit.doubling_gain > 0


@pytest.mark.parametrize("scores", [[0, 0, 0, 0.4, 0.5, 0.6], [0.7] * 6, 1 / np.log(SIZES)])
def test_a_short_flat_or_falling_curve_has_no_fit(scores):
    assert fit_power_law(SIZES, scores) is None


def test_sizes_end_at_full_size_and_cost_less_than_two_trainings():
    assert choose_sizes(1000, 6) == SIZES.tolist()
    assert sum(SIZES) < 2000
    assert choose_sizes(1000, 1) == [1000]
    assert choose_sizes(1, 6) == [1]
    assert choose_sizes(3, 6) == [1, 2, 3]


@pytest.mark.parametrize("size", [1, 7, 300, 20_000])
def test_q_values_agree_with_scipy_and_the_definition(size):
    generator = np.random.default_rng(size)
    shares = generator.random(len(FEATURES)) ** 3
    first = generator.binomial(size, shares, (2, len(FEATURES)))
    second = generator.binomial(size, shares * 0.9, (2, len(FEATURES)))
    first[0, :3], second[0, :3] = (0, size, size), (0, size, 0)
    for found, ours, theirs in zip(find_q_values(first, second, size), first, second):
        p = [fisher_exact([[a, size - a], [b, size - b]]).pvalue for a, b in zip(ours, theirs)]
        adjusted = [(value, value * len(p) / rank) for rank, value in enumerate(sorted(p), 1)]
        expected = [min(q for value, q in adjusted if value >= own) for own in p]
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_a_characteristic_feature_is_in_excess_and_significant_with_its_deviation():
    shares = [0.5, 0.5, 0.1], [0.1, 0.1, 0.5]
    profile = Profile("Gene", "a", 0, False, 9, 9, 1, *shares, [0.03] * 3, [0.01, 0.03, 0.01])
    assert profile.is_characteristic.tolist() == [True, False, False]


def test_word_features():
    assert len(FEATURES) == 31
    assert find_features("kinase") == ["Lowercase", "Length6+"]
    assert set(find_features("c.76+1A>T")) == {
        *("EndCap", "MixedCase", "TwoCap", "ThreeDigit", "Length6+", "Dot", "Plus", "Comparison")
    }


def test_words_are_cut_at_mentions_and_counted_once():
    document = annotate("Both (IL-2-induced) rose.", Gene="IL-2", Drug="rose")
    document.mentions.append(Mention(((6, 8),), "Gene"))
    entity, other = count_words([document], "Gene")
    assert entity == Counter(["IL-2"])
    assert other == Counter(["Both", "(", "-", "induced", ")", "rose", "."])


def test_a_quick_sample_cuts_a_long_document_with_its_mentions():
    text = "Pax6 binds.\n" * 5000
    mentions = [Mention(((i, i + 4),), "Gene") for i in range(0, len(text), 12)]
    corpus = Corpus("a", [Document("1", text, mentions)], [], ["Gene"], ["Gene"])
    [sample] = take_quick_sample(corpus, 0).train
    assert len(sample.text) == pytest.approx(QUICK_TRAIN_CHARACTERS, abs=12)
    assert len(sample.mentions) == sample.text.count("Pax6")


def test_the_crf_learns_each_class_from_the_documents_that_annotate_it():
    text = "We gave IL-2 to mice."
    both = annotate(text, ["Gene", "Drug"], Gene="IL-2", Drug="IL-2")
    genes_only = annotate(text, ["Gene"], Gene="IL-2")
    predict = train_crf([both] * 3 + [genes_only] * 30, ["Gene", "Drug", "RNA"], 0)
    assert sorted(predict(text)) == sorted(both.mentions)
    assert predict("") == predict(" \n") == predict("We gave to mice. \0") == []
