"""Taking in a model's file from another site."""

import shutil
from dataclasses import asdict
from tempfile import NamedTemporaryFile
from typing import IO

from django.conf import settings
from django.db import transaction

from ml.detectors.model_file import unpack_model
from ml.disk import reporting_a_full_disk
from ml.errors import InvalidInput
from ml.outlines.classes import TissueClass
from webapp.centers.models import User
from webapp.detectors.models import Origin, TrainedModel
from webapp.detectors.registering import register
from webapp.detectors.serializers import CardSerializer
from webapp.jobs.models import Job
from webapp.jobs.running import Run, scratch_of
from webapp.jobs.services import submit
from webapp.studies.access import require_role
from webapp.studies.models import Role, Study
from webapp.studies.protocol_format import parse_protocol
from webapp.studies.services import store_protocol

SENT_FILE = "model.zip"


def start_import(actor: User, study: Study, file: IO[bytes]) -> Job:
    require_role(actor, study, Role.ADMIN)
    with reporting_a_full_disk(), NamedTemporaryFile(dir=settings.LAMINA_HOME) as kept:
        shutil.copyfileobj(file, kept)
        kept.flush()
        with transaction.atomic():
            job = submit(actor, study, "import_model", "Import a model", {})
            scratch_of(job).mkdir(mode=0o700, parents=True, exist_ok=True)
            (scratch_of(job) / SENT_FILE).hardlink_to(kept.name)
    return job


def run_import(run: Run) -> dict[str, int]:
    if model := TrainedModel.objects.filter(job=run.job).first():
        return {"model": model.pk}
    run.advance(0, "Checking the file")
    run.scratch.rmdir()
    card, source = unpack_model(scratch_of(run.job) / SENT_FILE, run.scratch)
    if not (shown := CardSerializer(data=asdict(card))).is_valid():
        raise InvalidInput(f"The model's card is damaged, in: {', '.join(shown.errors)}.")
    theirs, ours = parse_protocol(source), run.job.study.protocol.rules
    theirs = theirs.regrouped(card.groups)
    if card.detector != ours.detector:
        raise InvalidInput(f"The model is a {card.detector}, and this study's protocol asks for a {ours.detector}.")
    run.log(f"The model finds: {', '.join(theirs.names_in(TissueClass.LESION))}")
    with run.saving():
        facts = {"origin": Origin.IMPORTED, "recipe": "imported", "seed": 0, "protocol": store_protocol(source)}
        return {"model": register(run, card, None, [], **facts).pk}
