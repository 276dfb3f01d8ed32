"""FROC as in CAMELYON16: the share of lesions found, against false positives a slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from ml.evaluation.roc import thinned
from ml.outlines.geometry import Shape, polygons_of

GROWTH_UM = 37.5
SCORED_AT = (0.25, 0.5, 1, 2, 4, 8)  # false positives a slide


@dataclass(frozen=True)
class Hits:
    """One slide's findings beside its lesions."""

    lesions: NDArray[np.float64]  # the best score within each, or -inf
    false_positives: NDArray[np.float64]


def judge(
    points_px: NDArray[Any],
    scores: NDArray[Any],
    lesions: Sequence[Shape],
    excluded: Sequence[Shape],
    mpp: float,
    ignored_under_um: float = 0,
) -> Hits:
    """Findings on excluded tissue, or on an ignored lesion, count for nothing."""
    grown = polygons_of(shapely.union_all([lesion.buffer(GROWTH_UM / mpp) for lesion in lesions]))
    regions = polygons_of(shapely.union_all([shapely.Polygon(part.exterior) for part in grown]))
    tree, is_false = shapely.STRtree(np.asarray(shapely.points(points_px))), np.ones(len(scores), bool)
    best = []
    for region in regions:
        is_false[inside := tree.query(region, "intersects")] = False
        if not ignored_under_um or _major_axis(region) * mpp >= ignored_under_um:
            best.append(scores[inside].max(initial=-np.inf))
    for shape in excluded:
        is_false[tree.query(shape, "intersects")] = False
    return Hits(np.array(best, float), scores[is_false].astype(float))


def _major_axis(region: shapely.Polygon) -> float:
    """Of the ellipse that has the same second moments, as CAMELYON measures it."""
    moments = cv2.moments(shapely.get_coordinates(region).astype(np.float32))
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / moments["m00"]
    return float(4 * np.sqrt(np.linalg.eigvalsh(spread).max()))


def froc(slides: Sequence[Hits]) -> dict[str, Any] | None:
    """The curve stays level past its last point. Its area up to 8 false positives a slide is scaled to 1."""
    if not any(len(slide.lesions) for slide in slides):
        return None
    lesions = np.sort(np.concatenate([slide.lesions for slide in slides]))
    false = np.sort(np.concatenate([slide.false_positives for slide in slides]))
    thresholds = np.unique([*lesions[np.isfinite(lesions)], *false, np.inf])[::-1]
    alarms = (len(false) - false.searchsorted(thresholds)) / len(slides)
    found = (len(lesions) - lesions.searchsorted(thresholds)) / len(lesions)
    last, shown = SCORED_AT[-1], alarms < SCORED_AT[-1]
    x, y = np.append(alarms[shown], last), np.append(found[shown], np.interp(last, alarms, found))
    return {
        "lesions": len(lesions),
        "slides": len(slides),
        "sensitivity": float(found[-1]),
        "false_positives": float(alarms[-1]),
        "score": float(np.interp(SCORED_AT, alarms, found).mean()),
        "area": float(np.trapezoid(y, x) / last),
        "curve": thinned(alarms, found),
    }


def false_positives_at(sensitivity: float, curve: Sequence[Sequence[float]]) -> float | None:
    """The fewest at which the curve reaches a sensitivity."""
    return next((alarms for alarms, found in curve if found >= sensitivity), None)
