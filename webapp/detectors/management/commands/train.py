from typing import Any

from django.core.management import CommandParser

from webapp.detectors.management.training_options import add_training_options, settings_from
from webapp.detectors.services import start_training
from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.studies.services import study_named


class Command(LaminaCommand):
    help = "Train a model on a study's approved outlines."

    def add_arguments(self, parser: CommandParser) -> None:
        add_training_options(parser)
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        study = study_named(options["study"])
        result = self.run_job(lambda: start_training(None, study, options["center"], settings_from(options)))
        return Outcome(result, f"Trained model {result['model']}.")
