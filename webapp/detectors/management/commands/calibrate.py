from typing import Any

from django.core.management import CommandParser

from webapp.detectors.services import model_numbered, start_calibration
from webapp.detectors.settings import CALIBRATION_MINUTES
from webapp.jobs.foreground import LaminaCommand, Outcome


class Command(LaminaCommand):
    help = "Make a new model from MODEL, fitted to another center."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", type=int, metavar="MODEL")
        parser.add_argument("--center", required=True)
        parser.add_argument("--no-labels", action="store_true", help="only match the center's colours")
        parser.add_argument("--learning-curve", action="store_true", help="also find the AUC by number of patients")
        parser.add_argument("--seed", type=int, help="default: the model's own")
        parser.add_argument(
            "--minutes",
            type=float,
            default=CALIBRATION_MINUTES,
            help="time limit for the network (default: %(default)g)",
        )
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        parent = model_numbered(options["model"])
        settings = (
            options["center"],
            not options["no_labels"],
            options["minutes"],
            options["learning_curve"],
            options["seed"],
        )
        model = model_numbered(self.run_job(lambda: start_calibration(None, parent, *settings))["model"])
        lines = [f"Made model {model.pk} from model {parent.pk}."]
        lines += [f"  AUC with {patients:g} of its patients: {auc:.3f}" for patients, auc in model.facts.learning_curve]
        if unreplayed := model.facts.unreplayed_centers:
            lines.append(f"No data of {', '.join(unreplayed)} was mixed in, so forgetting there is unmeasured.")
        return Outcome({"model": model.pk, "learning_curve": model.facts.learning_curve}, "\n".join(lines))
