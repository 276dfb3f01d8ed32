"""Results as files. They name slides by pseudonym only."""

from collections.abc import Iterator, Sequence

from django.db.models import Count, Prefetch, Q, QuerySet
from zipstream import ZipStream

from ml.detectors.screening import EPITHELIUM_FILE, FINDINGS_FILE, HEATMAP_FILE, finding_name, measurements
from ml.outlines.formats import geojson
from ml.outlines.geometry import stored_shape
from webapp.centers.spreadsheets import csv_of
from webapp.detectors.models import LABELS
from webapp.screening.models import Result, Verdict
from webapp.slides.models import StudySlide

HEADER = (
    "slide", "case", "center", "model", "call", "score", "risk score", "findings", "confirmed", "dismissed",
    "calibrated", "unlike training", "remark", "conclusion", "signed off by", "signed off at", "comment", "cell_px",
)  # fmt: skip


def findings_file(result: Result) -> bytes:
    entry = result.study_slide
    name, (left, top, _, _) = finding_name(result.model.fits.get(entry.center.slug) == LABELS), entry.slide.scanned_px
    shapes = (
        (
            f"{name}, {each.verdict}" if each.verdict else name,
            stored_shape(each.geometry),
            measurements(each.score, each.area_um2),
        )
        for each in result.findings.all()
    )
    return geojson.write(shapes, (left, top))


def _with_results(
    entries: QuerySet[StudySlide], visible: QuerySet[Result]
) -> Iterator[tuple[StudySlide, Result | None]]:
    counts = {verdict.value: Count("findings", filter=Q(findings__verdict=verdict)) for verdict in Verdict}
    shown = visible.filter(is_shown=True).annotate(found=Count("findings"), **counts).prefetch_related("model")
    for entry in (
        entries.select_related("slide__case__center", "center")
        .prefetch_related(Prefetch("results", shown))
        .iterator(1000)
    ):
        yield entry, next(iter(entry.results.all()), None)


def table(entries: QuerySet[StudySlide], visible: QuerySet[Result]) -> bytes:
    rows: list[Sequence[object]] = [HEADER]
    for entry, result in _with_results(entries, visible):
        start = [entry.name, entry.slide.case.pseudonym, entry.center.slug]
        if result is None:
            rows.append([*start, "", "not screened"])
            continue
        signed = result.sign_off if entry.conclusion else None
        scores = (None if value is None else round(value, 5) for value in (result.score, result.ratio))
        counts = (getattr(result, name) for name in ("found", *Verdict.values))
        flags = (result.model.fits.get(entry.center.slug) == LABELS, result.is_unfamiliar)
        said = (
            (
                signed.conclusion,
                signed.user.display_name,
                signed.created_at.isoformat(timespec="seconds"),
                signed.comment,
            )
            if signed
            else [""] * 4
        )
        rows.append(
            [
                *start,
                result.model_id,
                result.call,
                *scores,
                *counts,
                *("yes" if flag else "no" for flag in flags),
                result.remark,
                *said,
                result.cell_px,
            ]
        )
    return csv_of(rows)


def archive(entries: QuerySet[StudySlide], visible: QuerySet[Result]) -> Iterator[bytes]:
    """A zip, made as it is sent."""
    files = ZipStream()
    files.add(table(entries, visible), "results.csv")
    for entry, result in _with_results(entries, visible):
        if result and result.cell_px:
            files.add(findings_file(result), f"{entry.name}.{FINDINGS_FILE}")
            for name in (HEATMAP_FILE, *[EPITHELIUM_FILE] * result.has_epithelium):
                files.add_path(result.folder / name, f"{entry.name}.{name}")
            yield from files.all_files()
    yield from files.finalize()
