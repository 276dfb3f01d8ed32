from contextlib import suppress
from typing import Any

from django.core.management import CommandParser

from ml.errors import NotEnoughData
from webapp.detectors.reports import headlines_table
from webapp.detectors.services import model_numbered, start_comparison
from webapp.detectors.settings import CALIBRATION_MINUTES, check_budget
from webapp.harvesting.candidates import accept_unseen
from webapp.harvesting.services import accepted_for, start_fine_tuning, start_harvest
from webapp.jobs.foreground import LaminaCommand, Outcome


class Command(LaminaCommand):
    help = "Find a model's false alarms on training patients' fully marked slides, for an expert to judge."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("model", type=int, metavar="MODEL")
        either = parser.add_mutually_exclusive_group()
        either.add_argument("--accept-all", action="store_true", help="accept the candidates unseen, and fine-tune")
        either.add_argument("--fine-tune", action="store_true", help="only fine-tune, on those already accepted")
        parser.add_argument("--seed", type=int, help="default: the model's own")
        parser.add_argument("--minutes", type=float, default=CALIBRATION_MINUTES, help="time limit for the network")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        parent = model_numbered(options["model"])
        check_budget(options["seed"] or 0, options["minutes"])
        found = {"candidates": 0} if options["fine_tune"] else self.run_job(lambda: start_harvest(None, parent))
        if not (options["accept_all"] or options["fine_tune"]):
            return Outcome(found, f"{found['candidates']} new candidates wait under Hard negatives in the browser.")
        if options["accept_all"]:
            accept_unseen(None, parent.study)
            if not accepted_for(parent).exists():
                return Outcome(
                    found | {"model": parent.pk}, f"Model {parent.pk} raised no false alarm, so it stays as it is."
                )
        made = self.run_job(lambda: start_fine_tuning(None, parent, options["minutes"], options["seed"]))
        model = model_numbered(made["model"])
        lines = [f"Made model {model.pk} from model {parent.pk} and {model.facts.hard_negatives} hard negatives."]
        with suppress(NotEnoughData):  # there are no test patients
            self.run_job(lambda: start_comparison(None, model))
            tested = {f"Model {each.pk}": each.evaluations.filter(center=None).latest("id") for each in (parent, model)}
            lines += [
                "On the test patients:",
                headlines_table({name: test.performance for name, test in tested.items()}),
            ]
        return Outcome(found | made, "\n".join(lines))
