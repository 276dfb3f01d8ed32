"""Screen one slide with any detector: from the file to a call, a heatmap and findings."""

import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile

from ml.detectors.calls import Call
from ml.detectors.card import CenterFit
from ml.detectors.findings import Finding, Findings
from ml.detectors.registry import LoadedModel, find_detector
from ml.detectors.score_map import Fate, ScoreMap
from ml.outlines.classes import TissueClass
from ml.outlines.formats import geojson
from ml.progress import Progress
from ml.slides.box import Box
from ml.slides.opening import Source, open_slide
from ml.slides.patch_grid import PatchGrid

HEATMAP_FILE = "heatmap.tiff"
FINDINGS_FILE = "findings.geojson"
FILTER_FILE = "filter.tiff"  # a Fate for each cell
EPITHELIUM_FILE = "epithelium.tiff"  # 255 where it is, from a detector that segments
MOST_FINDINGS = 500
NOTED_BLUR, MOST_BLUR = 0.02, 0.2  # shares of the tissue
UNFAMILIAR = 1.5  # the median cell's strangeness


@dataclass(frozen=True)
class Screening:
    """Where `cell_px` is None nothing was scored, and no files were written."""

    call: Call
    remark: str = ""
    score: float | None = None
    cell_px: int | None = None
    findings: tuple[Finding, ...] = ()
    seconds: float = 0.0
    ratio: float | None = None  # the paper's slide score
    is_unfamiliar: bool = False
    is_partly_unread: bool = False

    @property
    def verdict(self) -> str:
        """The outcome in a line."""
        if self.score is None:
            return f"could not assess. {self.remark}"
        call = "no call" if self.call is Call.NONE else self.call
        warning = "It is unlike anything that the model was trained on. " * self.is_unfamiliar
        return f"{call}, score {self.score:.2f}, findings: {len(self.findings)}. {warning}{self.remark}".strip()


def screen_slide(
    model: LoadedModel, source: Source, mpp: float | None, center: str | None, folder: Path, progress: Progress
) -> Screening:
    """Write the result's files into `folder`. `mpp`, where given, overrides the file's."""
    started = time.perf_counter()
    slide = open_slide(source)
    mpp = mpp or slide.mpp
    if mpp is None:
        return Screening(Call.UNASSESSABLE, "The slide's scale (µm/px) is unknown.")
    if mpp > (coarsest := find_detector(model.card.detector).coarsest_mpp):
        return Screening(
            Call.UNASSESSABLE, f"The scan is too coarse: {mpp:g} µm/px, where {coarsest:.0f} or finer is needed."
        )
    card, fit = model.card, model.card.fit_for(center)
    grid = PatchGrid(slide, mpp, card.colours_for(center))
    score_map = model.scorer.score(grid, progress)
    found = Findings(score_map, card.finding_threshold(center), grid)
    findings = found.strongest(MOST_FINDINGS)
    _write_layers(score_map, slide.bounds(score_map.cell_px), folder)
    name = finding_name(center in card.centers and bool(fit.validation))
    measured = ((name, each.shape, measurements(each.score, each.area_um2)) for each in findings)
    (folder / FINDINGS_FILE).write_bytes(geojson.write(measured, slide.scanned_px[:2]))
    score = score_map.slide_score(fit.patch_threshold, card.calls_by_ratio)
    call, remark = _call(score_map, score, fit)
    if len(found.scores) > MOST_FINDINGS:
        remark = f"{remark} The strongest {MOST_FINDINGS} of {len(found.scores):,} findings are listed.".strip()
    is_assessed = call is not Call.UNASSESSABLE
    return Screening(
        call,
        remark,
        score if is_assessed else None,
        score_map.cell_px,
        tuple(findings),
        time.perf_counter() - started,
        score_map.ratio.at(fit.patch_threshold) if is_assessed else None,
        bool(score_map.strangeness.size and np.median(score_map.strangeness) > UNFAMILIAR),
        bool(score_map.share_of_tissue(Fate.UNREAD)),
    )


def finding_name(is_calibrated: bool) -> str:
    return "Finding" if is_calibrated else "Finding (not calibrated for this center)"


def measurements(score: float, area_um2: float) -> dict[str, float]:
    return {"Score": score, "Area µm^2": area_um2}


def _write_layers(score_map: ScoreMap, bounds: Box, folder: Path) -> None:
    fates = score_map.fates.repeat(score_map.cells_a_side, 0).repeat(score_map.cells_a_side, 1)
    layers = {HEATMAP_FILE: score_map.heatmap, FILTER_FILE: fates}
    if score_map.classes is not None:
        is_epithelium = score_map.classes != int(TissueClass.NON_EPITHELIUM)
        fates[(fates == int(Fate.SCORED)) & ~is_epithelium] = Fate.NO_EPITHELIUM
        layers[EPITHELIUM_FILE] = is_epithelium * np.uint8(255)
    for name, layer in layers.items():
        tifffile.imwrite(folder / name, layer[bounds.slices], photometric="minisblack", compression="zlib")


def _call(score_map: ScoreMap, score: float, fit: CenterFit) -> tuple[Call, str]:
    if not score_map.fates.any():
        return Call.UNASSESSABLE, "No stained tissue was found."
    unread, blurred = (score_map.share_of_tissue(fate) for fate in (Fate.UNREAD, Fate.BLURRED))
    remarks = [f"{max(unread, 0.01):.0%} of the tissue could not be read."] * bool(unread)
    remarks += [f"{blurred:.0%} of the tissue is out of focus, so a lesion there may be missed."] * (
        blurred >= NOTED_BLUR
    )
    if fit.slide_threshold is not None and score >= fit.slide_threshold:
        return Call.POSITIVE, " ".join(remarks)
    if unread or blurred >= MOST_BLUR:
        return Call.UNASSESSABLE, " ".join(remarks)
    if fit.slide_threshold is None:
        cause = (
            "it is exploratory" if fit.is_exploratory else "its validation patients lack positive or negative slides"
        )
        return Call.NONE, " ".join([f"The model makes no calls: {cause}.", *remarks])
    return Call.NEGATIVE, " ".join(remarks)
