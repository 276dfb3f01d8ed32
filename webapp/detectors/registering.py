"""The last step of every job that makes a model."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ml.detectors.card import ModelCard
from ml.errors import NotEnoughData
from webapp.centers.audit import record
from webapp.detectors import services
from webapp.detectors.models import COLOURS, LABELS, TrainedModel
from webapp.jobs.running import Run, publish_folder


def register(
    run: Run, card: ModelCard, parent: TrainedModel | None, centers: Iterable[str], **fields: Any
) -> TrainedModel:
    """Make the job's scratch folder a model. The caller holds `run.saving()`."""
    job, known = run.job, {*centers, *(parent.fits if parent else ())}
    fields.setdefault("protocol", job.study.protocol)
    fits = {slug: LABELS if fit.validation else COLOURS for slug, fit in card.centers.items() if slug in known}
    model = TrainedModel.objects.create(study=job.study, job=job, parent=parent, fits=fits, card=asdict(card), **fields)
    card.save(run.scratch)
    publish_folder(run.scratch, model.folder)
    record(job.created_by, f"model {model.origin}", study=job.study_id, model=model.pk)
    if job.created_by and parent:  # a command has no worker behind it
        with suppress(NotEnoughData):
            services.start_comparison(job.created_by, model)
    return model
