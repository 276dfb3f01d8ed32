import csv
import io
import shutil
import zipfile
from collections import Counter
from datetime import timedelta

import pytest
import tifffile
from django.utils import timezone

from tests.webapp.conftest import lamina, run_jobs
from webapp.detectors.promotion import promote
from webapp.harvesting.models import Candidate
from webapp.jobs.foreground import LaminaCommand, ProgressBar
from webapp.jobs.models import Job
from webapp.jobs.running import claim_first
from webapp.jobs.sweeping import sweep
from webapp.screening import runs, services
from webapp.screening.arrivals import screen_arrivals
from webapp.screening.models import Result


@pytest.fixture
def root(study, master, entry):
    promote(None, master, entry.center, "To try it")
    return f"/api/studies/{study.pk}"


@pytest.fixture
def rows(root, admin):
    admin.post(f"{root}/models/screenings")
    run_jobs()
    return lambda client=admin, **query: client.get(f"{root}/worklist", query).json()["results"]


def take_one():
    return claim_first(Job.objects.filter(state="queued", queue="screening"))


def test_pause_resume_and_an_urgent_slide(root, admin, clients, study, monkeypatch):
    monkeypatch.setattr(services, "MOST_THAT_ARE_NO_ARCHIVE", 2)
    (job,) = admin.post(f"{root}/models/screenings", {"search": "clear"}).json()
    last, place = study.study_slides.get(slide__path__endswith="p3-clear.svs"), f"/api/jobs/{job['id']}"
    assert (job["title"], admin.get(f"{root}/jobs").json()["count"]) == ("Screen 5 slides of north", 2)
    clients["annotator"].post(f"{root}/slides/{last.slide_id}/screening")
    take_one().execute()
    assert Result.objects.get().study_slide == last
    running = take_one()
    assert admin.post(f"{place}/pause").status_code == 204
    running.execute()
    assert (take_one(), admin.get(place).json()["state"], admin.get(place).json()["step"]) == (
        None,
        "paused",
        "1 of 5 done",
    )
    admin.post(f"{place}/resume")
    run_jobs()
    assert (admin.get(place).json()["state"], Result.objects.count()) == ("succeeded", 5)
    assert admin.post(f"{root}/models/screenings", {"search": "clear"}).status_code == 400


def test_a_bad_slide_fails_alone_and_is_retried(root, admin, study, entry, monkeypatch):
    def crashing(model, source, *rest):
        return 1 / 0 if source == entry.slide.file else real(model, source, *rest)

    real = runs.screen_file
    monkeypatch.setattr(runs, "screen_file", crashing)
    (job,) = admin.post(f"{root}/models/screenings").json()
    run_jobs()
    assert admin.get(f"/api/jobs/{job['id']}").json()["result"] == {"slides": 9, "failed": 1}
    assert f"{entry.name} failed" in admin.get(f"/api/jobs/{job['id']}/log").text
    assert admin.get(f"{root}/worklist/counts").json() == {
        "open": 9,
        "unassessable": 1,
        "signed_off": 0,
        "unscreened": 0,
    }
    monkeypatch.undo()
    assert [admin.post(f"/api/jobs/{job['id']}/retry").status_code for _ in range(2)] == [204, 409]
    run_jobs()
    assert (Result.objects.count(), entry.results.get().call, Job.objects.get(pk=job["id"]).error) == (
        10,
        "positive",
        "",
    )


def test_ctrl_c_cancels_every_slide_that_is_not_done(master, monkeypatch):
    def interrupted_at_the_second(*arguments):
        if Result.objects.exists():
            raise KeyboardInterrupt
        return real(*arguments)

    real, command = runs.screen_file, LaminaCommand()
    command.progress = ProgressBar()
    monkeypatch.setattr(runs, "screen_file", interrupted_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        command.run_job(lambda: services.start_screening(None, master))
    job = Job.objects.filter(parts__isnull=False).last()
    assert (job.state, Result.objects.count()) == ("cancelled", 1)
    assert Counter(job.parts.values_list("state", flat=True)) == {"succeeded": 1, "cancelled": 9}


def test_a_slide_whose_worker_was_given_up_on_has_one_result(root, admin, entry):
    for _ in range(2):
        admin.post(f"{root}/models/screenings", {"slides": [entry.slide_id]})
    stale = take_one()
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=1))
    sweep()
    for run in (take_one(), take_one(), stale):
        run.execute()
    assert (Result.objects.count(), set(Job.objects.values_list("state", flat=True))) == (1, {"succeeded"})


def test_slides_are_screened_as_they_arrive(root, admin, south, study, tmp_path):
    admin.put(f"{root}/models/arrivals", {"screens_arrivals": True})
    for center, name in (("north", "s0-lesion.svs"), ("south", "s1-lesion.svs")):
        (tmp_path / center).mkdir()
        shutil.copy(south / name, tmp_path / center)
        lamina("import", tmp_path / center, "--study", "trial", "--center", center)
    for _ in range(2):
        screen_arrivals()
        run_jobs()
    assert Result.objects.get().study_slide.slide.file_name == "s0-lesion.svs"
    assert study.study_slides.get(awaits_screening=True).center.slug == "south"  # it has no active model yet


def test_the_worklist_ranks_slides_and_cases_and_hides_test_patients(rows, clients):
    assert [(row["result"]["call"], bool(row["findings"])) for row in rows()][:6:5] == [
        ("positive", True),
        ("negative", False),
    ]
    scores = [row["result"]["ratio"] for row in rows(ranking="ratio")]
    assert scores == sorted(scores, reverse=True)
    assert [row["case_calls"] for row in rows(by_case=True)] == [{"positive": 1, "negative": 1}] * 5
    assert (len(rows(clients["reviewer"])), len(rows(clients["reviewer"], by_case=True))) == (8, 4)


def test_deciding_signing_off_and_exporting(rows, root, clients, admin, entry):
    reader, result = clients["annotator"], entry.results.get()
    verdict, signing = f"/api/findings/{result.findings.first().pk}/verdict", f"/api/results/{result.pk}/sign-off"
    assert reader.put(verdict, {"verdict": "confirmed", "as_outline": True}).status_code == 204
    assert entry.annotations.filter(state="proposed").get().label == "Carcinoma"
    assert reader.post(signing, {"conclusion": "no_lesion"}).status_code == 400
    assert [
        each.post(signing, {"conclusion": "lesion", "comment": "=1+1"}).status_code for each in (admin, reader)
    ] == [204, 409]
    assert (len(rows()), rows(list="signed_off")[0]["result"]["sign_off"]["by"]) == (9, "admin")

    files = zipfile.ZipFile(io.BytesIO(reader.get(f"{root}/worklist/results.zip").getvalue()))
    table = {row["slide"]: row for row in csv.DictReader(io.StringIO(files.read("results.csv").decode("utf-8-sig")))}
    assert (len(table), *(table[entry.name][key] for key in ("confirmed", "conclusion", "comment"))) == (
        8,
        "1",
        "lesion",
        "'=1+1",
    )
    assert b"Finding, confirmed" in files.read(f"{entry.name}.findings.geojson")
    heatmap = reader.get(f"/api/results/{result.pk}/heatmap.tiff").content
    assert (heatmap, tifffile.imread(io.BytesIO(heatmap)).shape) == (files.read(f"{entry.name}.heatmap.tiff"), (8, 8))
    assert ([each.delete(signing).status_code for each in (reader, admin)], len(rows())) == ([403, 204], 10)


def test_a_new_positive_result_reopens_a_slide_that_was_cleared(rows, admin, master, study, entry):
    for result in Result.objects.filter(study_slide__slide__case=entry.slide.case):
        admin.post(f"/api/results/{result.pk}/sign-off", {"conclusion": "no_lesion"})
    admin.post(
        f"/api/studies/{study.pk}/slides/changes",
        {"slides": [row["slide"]["id"] for row in rows(list="signed_off")], "mpp": "0.501"},
    )
    admin.post(f"/api/studies/{study.pk}/models/screenings")
    run_jobs()
    assert [row["result"]["call"] for row in rows(list="signed_off")] == ["negative"]


def test_only_training_patients_dismissed_findings_become_candidates(rows, admin):
    by_patient = {row["slide"]["patient_number"]: row["findings"][0]["id"] for row in rows()[:5]}
    for finding in by_patient.values():
        admin.put(f"/api/findings/{finding}/verdict", {"verdict": "dismissed"})
    admin.put(f"/api/findings/{by_patient['MRN-3']}/verdict", {"verdict": ""})
    assert sorted(Candidate.objects.values_list("study_slide__slide__case__patient_number", flat=True)) == [
        "MRN-1",
        "MRN-2",
    ]
