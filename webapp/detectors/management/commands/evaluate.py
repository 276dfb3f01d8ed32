from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from ml.errors import NotEnoughData
from webapp.centers.spreadsheets import csv_of
from webapp.detectors.models import LABELS
from webapp.detectors.reports import HEADER, rows_of
from webapp.detectors.serializers import EvaluationSerializer
from webapp.detectors.services import model_numbered, start_comparison, start_evaluation
from webapp.jobs.foreground import LaminaCommand, Outcome


class Command(LaminaCommand):
    help = "Score a model on a center's test patients."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", type=int, metavar="MODEL")
        parser.add_argument("--center", help="default: all centers together")
        parser.add_argument("--ignore-under", type=float, default=0, metavar="UM", help="FROC ignores smaller lesions")
        parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the figures there")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        model = model_numbered(options["model"])
        start = partial(start_evaluation, center=options["center"]) if options["center"] else start_comparison
        result = self.run_job(lambda: start(None, model, ignored_under_um=options["ignore_under"]))
        tested = model.evaluations.filter(pk__in=result["evaluations"])
        if (evaluation := tested.filter(center__isnull=not options["center"]).first()) is None:
            raise NotEnoughData("None of the test slides can be scored.")
        center, rows = evaluation.center, list(rows_of(evaluation))
        patients = evaluation.performance["patients"]
        where = center.name if center else "all centers"
        if options["csv"]:
            options["csv"].write_bytes(csv_of([HEADER, *rows]))
        lines = [f"Model {model.pk} on {patients} test patients of {where} (95% intervals):"]
        for unit, name, value, *interval in (row[4:] for row in rows):
            lines.append(f"  {unit:8}{name:26}{value:<8}{' to '.join(map(str, interval))}".rstrip())
        if center and model.fits.get(center.slug) != LABELS:
            lines.append("The model is not calibrated for this center.")
        return Outcome({**EvaluationSerializer(evaluation).data, "errors": evaluation.errors}, "\n".join(lines))
