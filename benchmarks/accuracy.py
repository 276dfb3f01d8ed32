"""Patch AUC on the breast set's test patients, before and after calibration, for the default and published recipes."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.harness import breast_folder, lamina

DIRECTIONS = {"forward": ("rumc", "jb"), "reverse": ("jb", "rumc")}


def figures(recipe: str, reference: str, new: str, seed: int) -> dict[str, float]:
    """All by the command line, in the present LAMINA_HOME."""

    def tested(model: int, center: str) -> dict[str, Any]:
        performance: dict[str, Any] = lamina("evaluate", model, "--center", center).value["performance"]
        return performance

    def auc(performance: dict[str, Any]) -> float:
        return float(performance["patches"]["auc"]["value"])

    training = lamina("train", "--study", "breast", "--center", reference, "--recipe", recipe, "--seed", seed)
    calibration = lamina("calibrate", master := training.value["model"], "--center", new)
    before = [tested(master, center) for center in (reference, new)]
    after = [tested(calibration.value["model"], center) for center in (reference, new)]
    found = {"Reference, master model": auc(before[0]), "New center, master model": auc(before[1])}
    if recipe != "published":
        adapted = lamina("calibrate", master, "--center", new, "--no-labels").value["model"]
        found["New center, colours matched with no labels"] = auc(tested(adapted, new))
    return found | {
        "New center, calibrated": auc(after[1]),
        "Reference, after calibrating": auc(after[0]),
        "Loss at the reference": auc(before[0]) - auc(after[0]),
        "Invasive patches that the master's filter keeps": sum(each["lesion_patches_kept"] for each in before)
        / sum(each["patches"]["positives"] for each in before),
        "Positive slides found, calibrated": _pooled(after, "true_positives", "positives"),
        "Negative slides cleared, calibrated": _pooled(after, "true_negatives", "negatives"),
        "Training, minutes": training.seconds / 60,
        "Calibrating, minutes": calibration.seconds / 60,
        "Peak memory, GB": max(training.peak_gb, calibration.peak_gb),
    }


def _pooled(performances: list[dict[str, Any]], part: str, whole: str) -> float:
    """Over both centers. A slide with no call counts as wrong."""
    slides = [each["slides"] for each in performances]
    return float(sum((each["confusion"] or {}).get(part, 0) for each in slides) / sum(each[whole] for each in slides))


def import_breast_set(protocol: str = "invasive.toml") -> None:
    breast = breast_folder()
    agreed = ("--protocol", breast / protocol, "--approved", "--exhaustive")
    lamina("import", breast / "manifest.csv", "--study", "breast", *agreed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--recipes", nargs="+", default=["default", "published"])
    parser.add_argument("--directions", nargs="+", default=list(DIRECTIONS), choices=DIRECTIONS)
    parser.add_argument("--home", type=Path, help="keep the models in this LAMINA_HOME")
    arguments = parser.parse_args()
    columns = [(recipe, *DIRECTIONS[direction]) for recipe in arguments.recipes for direction in arguments.directions]
    table: dict[str, dict[tuple[str, ...], list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as home:
        os.environ["LAMINA_HOME"] = str(arguments.home or home)
        import_breast_set()
        for column in columns:
            for seed in arguments.seeds:
                found = figures(*column, seed)
                print(json.dumps([*column, seed, found]), file=sys.stderr)
                for name, value in found.items():
                    table[name][column].append(value)
    print("| |", " | ".join("{}, `{}` to `{}`".format(*column) for column in columns), "|")
    for name, row in table.items():
        print("|", name, "|", " | ".join(f"{statistics.mean(row[c]):.3f}" if row[c] else "" for c in columns), "|")


if __name__ == "__main__":
    main()
