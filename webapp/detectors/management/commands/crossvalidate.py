from typing import Any

from django.core.management import CommandParser

from webapp.detectors.management.training_options import add_training_options, settings_from
from webapp.detectors.models import CrossValidation
from webapp.detectors.reports import headlines_table
from webapp.detectors.services import DEFAULT_FOLDS, start_cross_validation
from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.studies.services import study_named


class Command(LaminaCommand):
    help = "Cross-validate a recipe by patient, without the test patients. The time limit is for each fold."

    def add_arguments(self, parser: CommandParser) -> None:
        add_training_options(parser)
        parser.add_argument("--folds", type=int, default=DEFAULT_FOLDS)
        parser.add_argument("--hard-negatives", action="store_true", help="also harvest and fine-tune in each fold")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        asked = (options["center"], settings_from(options), options["folds"], options["hard_negatives"])
        result = self.run_job(lambda: start_cross_validation(None, study_named(options["study"]), *asked))
        folds = CrossValidation.objects.get(pk=result["cross_validation"]).folds
        rows = {
            f"Fold {number}{name}": fold[kind]
            for kind, name in (("plain", ""), ("refined", ", hard negatives"))
            for number, fold in enumerate(folds, start=1)
            if fold[kind]
        }
        return Outcome(result | {"folds": folds}, headlines_table(rows))
