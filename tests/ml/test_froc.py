import numpy as np
import pytest
import shapely

from ml.evaluation.classes import class_figures
from ml.evaluation.froc import Hits, false_positives_at, froc, judge
from ml.evaluation.roc import Scored


def judged(findings, lesions, excluded=(), **more):
    """At 1 µm/px."""
    findings = np.reshape(findings, (-1, 3))
    hits = judge(findings[:, :2], findings[:, 2], lesions, excluded, 1, **more)
    return sorted(hits.lesions), sorted(hits.false_positives)


def test_a_lesion_is_grown_takes_its_best_hit_and_further_hits_are_free():
    findings = [(50, 50, 0.6), (137, 50, 0.9), (138, 50, 0.8)]
    assert judged(findings, [shapely.box(0, 0, 100, 100), shapely.box(900, 0, 950, 50)]) == ([-np.inf, 0.9], [0.8])


def test_near_lesions_are_one_and_holes_are_filled():
    ring = shapely.box(0, 0, 900, 900).difference(shapely.box(100, 100, 800, 800))
    within, beside = shapely.box(400, 400, 420, 420), shapely.box(970, 0, 1000, 30)
    assert judged([(250, 250, 0.5)], [ring, within, beside]) == ([0.5], [])


def test_excluded_tissue_and_ignored_lesions_count_for_nothing():
    findings, excluded = [(0, 0, 0.9), (2000, 0, 0.8)], [shapely.Point(2000, 0).buffer(9)]
    # Grown, their diameters are 270 and 280.
    lesions = [shapely.Point(0, 0).buffer(97.5), shapely.Point(1000, 0).buffer(102.5)]
    assert judged(findings, lesions, excluded) == ([-np.inf, 0.9], [])
    assert judged(findings, lesions, excluded, ignored_under_um=275) == ([-np.inf], [])
    assert judged([], []) == ([], [])


def test_a_case_worked_out_on_paper():
    """From the top: hit, false, hit, false, false, hit; and one lesion is missed. There are two slides.

    So the share found is 1/4 up to 1/2 a false positive a slide, 1/2 from there, and 3/4 from 3/2 on.
    """
    found = froc([Hits(np.array([0.9, 0.7, 0.2, -np.inf]), np.array([0.8])), Hits(np.zeros(0), np.array([0.5, 0.4]))])
    assert found["score"] == pytest.approx((1 / 4 + 1 / 2 + 1 / 2 + 3 / 4 * 3) / 6)
    assert found["area"] == pytest.approx((0.5 / 4 + 1 / 2 + 6.5 * 3 / 4) / 8)
    assert (found["lesions"], found["sensitivity"], found["false_positives"]) == (4, 0.75, 1.5)
    assert [false_positives_at(share, found["curve"]) for share in (0.25, 0.5, 0.6, 0.8)] == [0, 0.5, 1.5, None]


def test_the_extremes():
    def figures(lesions, false_positives):
        found = froc([Hits(np.array(lesions), np.array(false_positives))])
        return found and (found["score"], found["area"])

    assert [figures([0.9], [0.1]), figures([-np.inf], []), figures([0.1], [0.9] * 9)] == [(1, 1), (0, 0), (0, 0)]
    assert figures([], [0.9]) is None


def test_class_accuracies():
    found = class_figures(np.array([[8, 1, 1], [0, 0, 0], [30, 20, 50]]))
    assert (found["accuracies"], found["mean_accuracy"]) == ([0.8, None, 0.5], 0.65)


def test_counted_scores_are_as_repeated_ones():
    columns = (np.float32([0.9, 0.4, 0.6, 0.1]), np.array([1, 1, 0, 0], bool), np.array([0, 1, 1, 0]))
    counts = [3, 1, 2, 5]
    counted = Scored(*columns, np.array(counts)).summary(0.5)
    assert counted == Scored(*(np.repeat(column, counts) for column in columns)).summary(0.5)
