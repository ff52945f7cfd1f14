import numpy as np
import pytest
from scipy.stats import binom

from fsmetrics.results.groups.finding import gap_finding
from tests.groups.arrays import predictions, sliced


@pytest.mark.slow
def test_random_groups_show_a_gap_no_more_often_than_the_level_allows():
    """Over three measures, six models and up to six pairs, with one or several alike rows for each student."""
    alarms = unadjusted = 0
    for seed in range(200):
        random = np.random.default_rng(seed)
        students = np.arange(120).repeat(random.integers(1, 2 + 4 * (seed % 2), 120))
        ability, luck = random.normal(size=120)[students], random.normal(size=(1, 6, 120))[..., students]
        labels = ability + 0.5 * random.normal(size=len(students)) > 0.4
        shares = [[0.5, 0.5], [0.85, 0.15], [0.4, 0.3, 0.18, 0.12]][seed % 3]
        column = random.choice(len(shares), 120, p=shares)[students]
        probabilities = 1 / (1 + np.exp(-ability - luck))
        column = sliced(labels, probabilities, column, students, permutations=59, draws=2, seed=seed)
        finding = gap_finding(column, (0,))
        alarms += bool(finding.found or finding.others_with_gaps)
        unadjusted += bool((column.arrays.gap_tests[..., 2] <= 0.05).any())
    assert alarms <= binom.ppf(0.95, 200, 0.05) < unadjusted


def test_a_real_gap_is_named_with_its_own_figures():
    labels, probabilities, column = predictions(1)
    a, b = ((probabilities[labels & (column == name)] > 0.5).mean() for name in "ab")
    sentence = gap_finding(sliced(labels, probabilities, column)).sentence()
    assert sentence.startswith(
        f"There is a gap by 'g': recall is {a:.2f} for 'a' and {b:.2f} for 'b' (adjusted p = 0.0"
    )
    assert "false-alarm" not in sentence


def test_a_small_groups_noise_does_not_hide_a_gap_between_large_ones():
    labels, probabilities, column = predictions(1)
    column[:12], labels[:12] = "c", np.arange(12) == 0
    found = gap_finding(sliced(labels, probabilities, column)).found[0]
    assert found[:3] == ("recall", "a", "b")


def test_a_gap_is_found_just_where_it_passes_the_smallest_that_could_be():
    seen = set()
    for seed in range(12):
        column = sliced(*predictions(seed, rows=150), draws=2)
        finding, gaps = gap_finding(column), column.arrays.pair_tests[:, 0, 0]
        limits = {name: low for name, (low, _) in finding.findable.items()}
        passing = [name for (name, low), gap in zip(limits.items(), gaps, strict=True) if gap > low + 1e-6]
        assert [gap.measure for gap in finding.found] == passing
        if not passing:
            assert (
                f"The smallest gap that could have been found is {limits['recall']:.2f} in recall"
                in finding.sentence()
            )
        seen.add(bool(passing))
    assert seen == {True, False}


@pytest.mark.parametrize("probability", [0.2, 0.9])
def test_a_constant_model_has_no_gap_and_claims_no_power_to_find_one(probability):
    labels, _, column = predictions(2)
    sentence = gap_finding(sliced(labels, np.full(400, probability), column)).sentence()
    assert sentence.startswith("No gap by 'g' was found.")
    assert "0.00" not in sentence


def test_one_group_and_one_class_are_said_as_they_are():
    labels, probabilities, column = predictions(3)
    assert "only one group" in gap_finding(sliced(labels, probabilities, ["a"] * 400)).sentence()
    assert "same class" in gap_finding(sliced(column == "a", probabilities, column)).sentence()
    finding = gap_finding(sliced(labels & (column == "a"), probabilities, column))
    assert list(finding.findable) == ["false_alarm_rate"]
    assert finding.remarks()[0] == "Without positive rows, so without recall or AUC: 'b'."
