from functools import partial
from typing import Any

from webapp.detectors.promotion import concerns_about, promote
from webapp.detectors.services import start_calibration, start_comparison, start_training
from webapp.detectors.settings import Settings
from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.operations.demo import CENTERS, add_demo_accounts, add_demo_study
from webapp.screening.services import start_screening, unscreened

TRAINING_MINUTES = 1.5


class Command(LaminaCommand):
    help = "Add a synthetic study, with an account for each role, a trained and calibrated model and its results."

    def perform(self, options: dict[str, Any]) -> Outcome:
        study = add_demo_study(self.progress)
        self.progress.close()
        first, second = CENTERS
        if not study.trained_models.exists():
            self.run_job(lambda: start_training(None, study, [first], Settings("tiny", 0, TRAINING_MINUTES)))
        master = study.trained_models.earliest("id")
        if not study.trained_models.filter(parent=master).exists():
            self.run_job(lambda: start_calibration(None, master, second, True, TRAINING_MINUTES, True))
        model = study.trained_models.filter(parent=master).earliest("id")
        if not model.promotions.exists():
            self.run_job(partial(start_comparison, None, model))
            for center in study.centers.all():
                promote(None, model, center, "It is the demo's model." * bool(concerns_about(model, center)))
        if unscreened(model, study.study_slides.all()).exists():
            self.run_job(lambda: start_screening(None, model))
        passwords = add_demo_accounts(study)
        lines = ["", "The demo is ready. Its slides are synthetic. Sign in as:"]
        lines += [f"  {username:16}password {password}" for username, password in passwords.items()]
        return Outcome({"study": study.slug, "model": model.pk, "accounts": passwords}, "\n".join(lines))
