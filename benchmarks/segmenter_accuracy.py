"""The segmenter on the breast set's test patients: one step, two steps, and two steps with hard negatives."""

import argparse
import json
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.accuracy import import_breast_set
from benchmarks.harness import lamina
from ml.evaluation.froc import false_positives_at

TRAIN = ("train", "--study", "breast", "--center", "rumc", "--center", "jb")


def figures_of(performance: dict[str, Any]) -> dict[str, float]:
    classes, froc = performance["classes"], performance["froc"]
    return {
        **dict(zip(("Lesion", "Other epithelium", "Non-epithelium"), classes["accuracies"], strict=True)),
        "Mean class accuracy": classes["mean_accuracy"],
        "Dice": performance["dice"],
        "Slide AUC": performance["slides"]["auc"]["value"],
        "Slide AUC by the risk score": performance["ratio_auc"],
        "FROC score": froc["score"],
        "FROC area": froc["area"],
        "Lesions found": froc["sensitivity"],
        "False positives a slide": froc["false_positives"],
    }


def at_equal_sensitivity(*performances: dict[str, Any]) -> list[float]:
    """False positives a slide, at the highest sensitivity that all reach."""
    shared = min(performance["froc"]["curve"][-1][1] for performance in performances)
    return [false_positives_at(shared, performance["froc"]["curve"]) or 0 for performance in performances]


def columns_for(seed: int) -> dict[str, dict[str, float]]:
    """The published recipe's networks get as long as the default's whole training took."""
    runs = {"Two steps": (two := lamina(*TRAIN, "--seed", seed))}
    runs["Two steps, hard negatives"] = lamina("harvest", two.value["model"], "--accept-all")
    runs["One step"] = lamina(*TRAIN, "--seed", seed, "--steps", 1)
    runs["`published`"] = lamina(*TRAIN, "--seed", seed, "--recipe", "published", "--minutes", two.seconds / 60)
    tested = {name: lamina("evaluate", ran.value["model"]).value["performance"] for name, ran in runs.items()}
    columns = {
        name: figures_of(tested[name]) | {"Minutes": ran.seconds / 60, "Peak memory, GB": ran.peak_gb}
        for name, ran in runs.items()
    }
    pair = list(runs)[:2]
    for name, alarms in zip(pair, at_equal_sensitivity(*(tested[name] for name in pair)), strict=True):
        columns[name]["False positives at equal sensitivity"] = alarms
    return columns


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--home", type=Path, help="keep the models in this folder, with a LAMINA_HOME for each seed")
    arguments = parser.parse_args()
    table: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as home:
        for seed in arguments.seeds:  # each in a home of its own, since a study keeps its hard negatives
            os.environ["LAMINA_HOME"] = str(Path(arguments.home or home, str(seed)))
            import_breast_set("lesion.toml")
            print(json.dumps([seed, columns := columns_for(seed)]), file=sys.stderr)
            for column, figures in columns.items():
                for name, value in figures.items():
                    table[name][column].append(value)
    print("| |", " | ".join(columns), "|")
    for name, row in table.items():
        print("|", name, "|", " | ".join(f"{statistics.mean(row[c]):.3f}" if row[c] else "" for c in columns), "|")


if __name__ == "__main__":
    main()
