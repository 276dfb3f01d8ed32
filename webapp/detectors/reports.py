"""A model's test results as a table, for a spreadsheet or a terminal."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from webapp.detectors.models import NO_FIT, Evaluation

HEADER = ("model", "center", "fitted by", "test patients", "unit", "figure", "value", "95% from", "95% to")
RATES = {
    "auc": "AUC",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "specificity": "specificity",
    "f1": "F1",
}


def latest_of(evaluations: Iterable[Evaluation]) -> list[Evaluation]:
    return list({(each.model_id, each.center_id): each for each in evaluations}.values())


def rows_of(evaluation: Evaluation) -> Iterator[list[object]]:
    model = evaluation.model
    slug = evaluation.center.slug if evaluation.center else "all"
    performance = evaluation.performance
    about = [model.pk, slug, model.fits.get(slug, NO_FIT) if evaluation.center else "", performance["patients"]]
    for unit in ("patches", "slides"):
        measured = performance[unit]
        start = [*about, "cells" if unit == "patches" and performance.get("classes") else unit]
        for key, name in RATES.items():
            if rate := measured[key]:
                yield [*start, name, *(round(value, 4) for value in (rate["value"], *(rate["interval"] or ())))]
        counts = {
            "positives": measured["positives"],
            "negatives": measured["negatives"],
            **(measured["confusion"] or {}),
        }
        yield from ([*start, name.replace("_", " "), count] for name, count in counts.items())
    for (unit, name), value in headlines(performance).items():
        if value is not None and name != "AUC":
            yield [*about, unit, name, round(value, 4)]


def headlines(performance: dict[str, Any]) -> dict[tuple[str, str], float | None]:
    """By unit and figure."""
    classes, froc = performance.get("classes") or {}, performance.get("froc") or {}
    names = ("lesion accuracy", "other epithelium accuracy", "non-epithelium accuracy")
    return {
        **{("area", name): value for name, value in zip(names, classes.get("accuracies", ()), strict=False)},
        ("area", "mean class accuracy"): classes.get("mean_accuracy"),
        ("area", "Dice"): performance.get("dice"),
        ("slides", "AUC"): (performance["slides"]["auc"] or {}).get("value"),
        ("slides", "AUC of the risk score"): performance.get("ratio_auc"),
        ("lesions", "FROC score"): froc.get("score"),
        ("lesions", "FROC area"): froc.get("area"),
        ("lesions", "share found"): froc.get("sensitivity"),
        ("lesions", "false positives a slide"): froc.get("false_positives"),
    }


def headlines_table(performances: Mapping[str, dict[str, Any]]) -> str:
    columns = {name: headlines(performance) for name, performance in performances.items()}
    lines = [" " * 36 + "".join(f"  {name}" for name in columns)]
    for key in next(iter(columns.values())):
        cells = {name: "" if (value := column.get(key)) is None else f"{value:.3f}" for name, column in columns.items()}
        if any(cells.values()):
            lines.append(f"{': '.join(key):36}" + "".join(f"  {cell:>{len(name)}}" for name, cell in cells.items()))
    return "\n".join(lines)
