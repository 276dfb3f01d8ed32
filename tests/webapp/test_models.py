import re
import shutil
import subprocess
import sys

import pytest
import tifffile
from django.core.management import call_command

from tests.installation import LAMINA, Installation
from tests.slides import pink, square, write_slide
from tests.webapp.conftest import lamina, run_jobs
from webapp.annotations.editing import Change, save_changes
from webapp.detectors.models import TrainedModel
from webapp.jobs.models import Job
from webapp.jobs.running import claim
from webapp.screening.models import Result
from webapp.slides.models import Case, Slide


def test_a_model_records_its_data_and_sees_no_test_patient_or_draft(study, entry, people):
    save_changes(people["annotator"], entry, [Change("draft", 0, "Stroma", square(0, 0, 900))])
    Slide.objects.filter(path__endswith="p1-clear.svs").update(stain="p53")
    trained, status, _ = lamina("train", "--study", "trial", "--center", "North", "--recipe", "tiny", "--minutes", 0.05)
    model = TrainedModel.objects.get(pk=trained["model"])
    used = model.training_slides
    assert (status, used.count(), used.filter(slide__case__is_test=True).count()) == (0, 7, 0)
    sides = [set(used.filter(use=side).values_list("slide__case", flat=True)) for side in ("training", "validation")]
    assert (len(sides[0]), len(sides[1]), sides[0] & sides[1]) == (3, 1, set())
    assert (model.facts.reference.is_exploratory, model.facts.reference.slide_threshold) == (True, None)
    assert "only 4 of 5 patients, 7 of 12 slides" in model.job.log.filter(message__contains="exploratory").get().message
    approved = entry.annotations.exclude(key__in=["draft", "complete"]).values_list("versions", flat=True)
    assert sorted(used.get(slide=entry.slide).outline_version_ids) == sorted(approved)

    Job.objects.update(state="queued")  # as if its worker had died just after saving
    claim(model.job_id).execute()
    assert (TrainedModel.objects.count(), Job.objects.get().result) == (1, trained)

    Case.objects.update(is_test=True)
    assert lamina("evaluate", model.pk, "--center", "north")[0]["performance"]["patients"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--study nope --center north", "no study “nope”. Studies: trial"),
        ("--study trial --center east", "no center “east”. Its centers: north"),
        ("--study trial --center north --recipe x", "no recipe “x”"),
        ("--study trial --center north --minutes nan", "time limit"),
    ],
)
def test_a_failure_is_one_clear_line(study, arguments, message):
    _, status, errors = lamina("train", *arguments.split())
    assert (status, len(errors.splitlines()), message in errors) == (1, 1, True)


def test_screening_files(model, cohort, tmp_path):
    namesake = shutil.copy(cohort / "p4-clear.svs", tmp_path / "p4-lesion.svs")
    unscaled = write_slide(tmp_path / "unscaled.tiff", pink(512, 512), mpp=None)
    files = [cohort / "p4-lesion.svs", tmp_path / "gone.svs", namesake, unscaled]
    screened, status, errors = lamina("screen", *files, "--model", model.pk, "--out", tmp_path / "out")
    assert [entry["slide"] for entry in screened] == list(map(str, files))
    assert [entry["call"] for entry in screened] == ["positive", "unassessable", "negative", "unassessable"]
    assert (status, len(errors.splitlines())) == (1, 1)
    for entry in screened[::2]:
        assert tifffile.imread(entry["heatmap"]).max() == round(entry["score"] * 255)
    assert Result.objects.get().study_slide.slide.path == str(files[0])
    assert lamina("screen", unscaled, "--model", model.pk, "--out", tmp_path, "--mpp", 0.25)[0][0]["cell_px"] == 512


def test_screening_a_study(study, model, clients, django_assert_max_num_queries):
    Slide.objects.filter(path__endswith="p1-clear.svs").update(stain="p53")
    Slide.objects.filter(path__endswith="p2-clear.svs").update(path="/moved/away.svs")
    admin = clients["admin"]
    admin.post(f"/api/models/{model.pk}/screenings", {})
    run_jobs()
    with django_assert_max_num_queries(16):
        rows = admin.get(f"/api/studies/{study.pk}/slides?order=score").json()["results"]
    assert [row["result"]["call"] for row in rows] == ["positive"] * 5 + ["negative"] * 3 + ["unassessable"] * 2
    findings = admin.get(f"/api/results/{rows[0]['result']['id']}/findings").json()
    assert findings[0]["score"] == rows[0]["result"]["score"]
    assert admin.post(f"/api/models/{model.pk}/screenings", {}).json()["title"].startswith("Screen 1 slide ")


def test_the_web_server_imports_no_heavy_library():
    script = (
        "import sys, webapp.config.wsgi, webapp.config.urls;print({'torch', 'sklearn', 'openvino'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_commands_that_need_no_torch_do_not_import_it(cohort, tmp_path):
    site = Installation(tmp_path / "home", PYTHONPROFILEIMPORTTIME="1")
    importing = ["import", cohort / "manifest.csv", "--study", "a", "--protocol", "breast"]
    for command in (["inspect", cohort / "p0-clear.svs"], importing, ["backup", tmp_path / "b"], ["harvest", "--help"]):
        imported = subprocess.run([LAMINA, *command], env=site.environment, capture_output=True, text=True).stderr
        assert ("| django" in imported, re.findall(r"\| +(torch|sklearn|openvino)$", imported, re.MULTILINE)) == (
            True,
            [],
        )


def test_migrations_match_the_models():
    assert call_command("makemigrations", "--check", "--dry-run") is None
