"""The job that cross-validates a recipe by patient. It leaves test patients alone, and registers no model."""

import shutil

from ml.detectors.cross_validation import run_fold
from ml.detectors.registry import find_detector
from ml.errors import NotEnoughData
from ml.progress import Stage
from ml.training.splits import deal_folds
from webapp.detectors.data import digest_of, request_of, training_candidates, usable
from webapp.detectors.models import CrossValidation
from webapp.jobs.running import Run


def cross_validate(run: Run) -> dict[str, int]:
    """Each fold is saved as it ends, so a second attempt goes on from there unless outlines have changed."""
    study, asked = run.job.study, run.job.parameters
    detector, count = find_detector(study.protocol.rules.detector), asked["folds"]
    slides = usable(training_candidates(study, asked["centers"]), Stage(run, 0, 0.01), asked["groups"])
    evidence = digest_of(slides.values(), asked["groups"])
    fold_of = deal_folds(list(slides), count, asked["request"]["seed"], detector.kinds_in)
    with run.saving():
        CrossValidation.objects.filter(job=run.job).exclude(evidence=evidence).delete()
        found, _ = CrossValidation.objects.get_or_create(job=run.job, evidence=evidence)
    for fold in range(len(found.folds), count):
        run.log(f"Fold {fold + 1} of {count}")
        others, held_out = (
            [slide for slide in slides if (fold_of[slide.patient] == fold) == side] for side in (False, True)
        )
        request, folder = request_of(run.job, asked["groups"], f"{evidence}-{fold}"), run.scratch / str(fold)
        progress = Stage(run, fold / count, (fold + 1) / count, f"Fold {fold + 1} of {count}")
        try:
            found.folds.append(
                run_fold(detector, others, held_out, request, asked["with_hard_negatives"], folder, progress)
            )
        except NotEnoughData as error:
            raise NotEnoughData(f"Without the patients of fold {fold + 1}: {error}") from error
        shutil.rmtree(folder)
        with run.saving():
            found.save()
    return {"cross_validation": found.pk}
