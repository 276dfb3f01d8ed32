import shutil
from dataclasses import replace

from django.core.files.uploadedfile import SimpleUploadedFile

from ml.detectors.patch_classifier.recipes import RECIPES
from ml.synthetic import PINK, write_synthetic_slide
from tests.slides import PROTOCOL_FILE
from tests.webapp.conftest import done, lamina, run_jobs
from webapp.annotations.models import Assignment
from webapp.centers.models import AuditEvent, Center
from webapp.detectors.models import TrainedModel, TrainingSlide
from webapp.slides.models import Case
from webapp.studies.models import Study

AGREED = ("--approved", "--exhaustive")


def test_calibrating_promoting_and_rolling_back(master, admin, south, study, tmp_path):
    lamina("import", south / "manifest.csv", "--study", "trial", *AGREED)
    root, new_center = f"/api/studies/{study.pk}", Center.objects.get(slug="south")
    made = done(admin.post(f"/api/models/{master.pk}/calibrations", {"center": "south", "wants_learning_curve": True}))
    model = TrainedModel.objects.get(pk=made["model"])
    assert (model.parent, model.fits, model.facts.unreplayed_centers) == (
        master,
        {"north": "labels", "south": "labels"},
        [],
    )
    assert [patients for patients, _ in model.facts.learning_curve] == [0, 1, 2, 3, 4, 5]
    validation = set(model.training_slides.filter(use="validation").values_list("case__patient_number", flat=True))
    assert (len(validation), "MRN-0" in validation, len(model.job.curve)) == (2, True, len(model.facts.curve))
    new, old = admin.get(f"{root}/models").json()
    assert len(old["evaluations"]) == 2
    assert [each["performance"]["patches"]["auc"]["value"] > 0.95 for each in new["evaluations"]] == [True, True]
    assert f"{model.pk},south,labels,2,slides,recall,1.0,0.1581,1.0" in admin.get(f"{root}/models/report.csv").text

    def shown():
        row = admin.get(f"{root}/slides", {"center": new_center.pk}).json()["results"][1]["result"]
        return row["model"], row["fit"]

    def promote(which, **body):
        return admin.post(f"/api/models/{which.pk}/promotion", {"center": "south", **body})

    assert promote(model, reason="Better").status_code == 204
    admin.post(f"{root}/models/screenings")
    done(admin.post(f"/api/models/{master.pk}/screenings", {}))
    assert shown() == (model.pk, "labels")
    worse = master.evaluations.get(center=new_center)
    worse.performance["patches"]["auc"]["value"] = 0.6
    worse.save()
    assert "patch AUC is 0.60" in promote(master).json()["detail"]
    assert (promote(master, reason="To compare").status_code, shown()) == (204, (master.pk, "none"))
    assert admin.put(f"/api/models/{master.pk}/discarded", {"is_discarded": True}).status_code == 409
    admin.post(f"{root}/models/rollback", {"center": "south"})
    assert shown() == (model.pk, "labels")
    assert AuditEvent.objects.filter(action__in=["model promoted", "promotion rolled back"]).count() == 3
    assert admin.put(f"/api/models/{master.pk}/discarded", {"is_discarded": True}).status_code == 204
    assert [row["result"] for row in admin.get(f"{root}/slides?search=north").json()["results"]] == [None] * 10

    stranger = shutil.copy(south / "s7-lesion.svs", tmp_path)
    screened = [
        lamina("screen", stranger, "--out", tmp_path, *flags)[0][0]
        for flags in (("--model", model.pk), ("--model", master.pk, "--center", "south"))
    ]
    assert [each["is_calibrated"] for each in screened] == [True, False]
    assert "not calibrated" in (tmp_path / "s7-lesion.findings.geojson").read_text()


def test_a_model_with_no_test_evidence_needs_a_reason(model, admin):
    def promote():
        return admin.post(f"/api/models/{model.pk}/promotion", {"center": "north"})

    assert "has not been tested" in promote().json()["detail"]
    lamina("evaluate", model.pk, "--center", "north")
    assert promote().status_code == 204


def test_no_test_patient_affects_weights_thresholds_or_colours(cohort, south, tmp_path, monkeypatch):
    """Two studies differ in nothing but their test patients' slides, and make the same models, byte for byte."""
    monkeypatch.setitem(RECIPES, "tiny", replace(RECIPES["tiny"], least_steps=16))
    for number in range(2):
        write_synthetic_slide(tmp_path / f"x{number}.svs", (2048, 2048), PINK, True, 900 + number)
    (tmp_path / "more.csv").write_text(
        "slide,annotations,center,patient,split\nx0.svs,x0.geojson,north,X,test\nx1.svs,x1.geojson,south,X,test"
    )
    made = {}
    for name in ("with", "without"):
        for folder in (cohort, south):
            lamina("import", folder / "manifest.csv", "--study", name, "--protocol", PROTOCOL_FILE, *AGREED)
        if name == "with":
            assert lamina("import", tmp_path / "more.csv", "--study", name, *AGREED)[0]["imported"] == 2
        else:
            Study.objects.get(slug=name).study_slides.filter(is_test=True).delete()
        master = lamina("train", "--study", name, "--center", "north", "--recipe", "tiny")[0]["model"]
        ids = [
            master,
            *(lamina("calibrate", master, "--center", "south", *flag)[0]["model"] for flag in ((), ("--no-labels",))),
        ]
        folders = [TrainedModel.objects.get(pk=pk).folder for pk in ids]
        made[name] = [
            {
                file.name: hash(file.read_bytes())
                for file in folder.iterdir()
                if file.suffix in (".json", ".safetensors")
            }
            for folder in folders
        ]
    assert made["with"] == made["without"]
    assert not TrainingSlide.objects.filter(case__is_test=True).exists()


def test_onboarding_before_any_label(master, admin, clients, south, study):
    lamina("import", south, "--study", "trial", "--center", "south", "--pattern", "{patient}-*")
    center = Center.objects.get(slug="south")
    root = f"/api/studies/{study.pk}/centers/{center.pk}"
    assert admin.post(f"{root}/test-patients", {"count": 9}).status_code == 400
    admin.post(f"{root}/test-patients", {"count": 2})
    done(admin.post(f"/api/models/{master.pk}/surveys", {"center": "south"}))
    adapted = done(admin.post(f"/api/models/{master.pk}/calibrations", {"center": "south", "uses_labels": False}))[
        "model"
    ]
    state = admin.get(f"{root}/onboarding").json()
    before, after = state["surveys"]
    assert (state["test_patients"], state["drawable_patients"], after["model"], after["slides"]) == (2, 0, adapted, 12)
    assert before["shift"] > 0.5 > after["shift"]
    assert len(before["samples"]) == len(before["known_samples"]) == 6
    needs = admin.post(f"/api/studies/{study.pk}/models/readiness", {"centers": [center.pk]}).json()
    assert {need["has"] for need in needs} == {0}

    admin.post(f"/api/surveys/{after['id']}/assignments", {"usernames": ["visitor"]})
    run_jobs()
    given = Assignment.objects.filter(study_slide__center=center)
    assert {(each.study_slide.is_test, bool(each.regions_px)) for each in given} == {(True, False), (False, True)}
    entry = given.filter(study_slide__slide__path__contains="lesion", study_slide__is_test=False).first().study_slide
    place, reader = f"/api/studies/{study.pk}/slides/{entry.slide_id}", clients["visitor"]
    (result,) = reader.get(f"{place}/results").json()
    assert [reader.post(f"/api/results/{result['id']}/drafts").status_code for _ in range(2)] == [204, 400]
    drafts = reader.get(f"{place}/annotations").json()
    assert ({(item["state"], item["label"]) for item in drafts["annotations"]}, result["fit"]) == (
        {("proposed", "Carcinoma")},
        "colours",
    )
    Case.objects.filter(pk=entry.slide.case_id).update(is_test=True)
    study.study_slides.filter(pk=entry.pk).update(is_test=True)
    assert admin.post(f"/api/results/{result['id']}/drafts").status_code == 403


def test_an_exported_model_scores_the_same_elsewhere_and_calibrates_by_distilling(
    master, admin, south, cohort, study, tmp_path
):
    content = admin.get(f"/api/models/{master.pk}/file").getvalue()
    assert b"MRN" not in content
    sent = admin.post(
        f"/api/studies/{study.pk}/models/import", {"file": SimpleUploadedFile("m.lamina", content)}, "multipart"
    )
    imported = TrainedModel.objects.get(pk=done(sent)["model"])
    unknown = shutil.copy(cohort / "p4-lesion.svs", tmp_path)
    first, second = (
        lamina("screen", unknown, "--model", each.pk, "--out", tmp_path)[0][0]["score"] for each in (master, imported)
    )
    assert (first, imported.fits) == (second, {})

    lamina("import", south / "manifest.csv", "--study", "trial", *AGREED)
    model = TrainedModel.objects.get(pk=lamina("calibrate", imported.pk, "--center", "south")[0]["model"])
    assert (model.fits, model.facts.unreplayed_centers) == ({"south": "labels"}, ["north"])
    for center in ("north", "south"):
        assert lamina("evaluate", model.pk, "--center", center)[0]["performance"]["patches"]["auc"]["value"] > 0.9


def test_the_built_in_breast_protocol(cohort):
    assert lamina("import", cohort, "--study", "b", "--protocol", "Breast", "--center", "north")[1] == 0
    assert Study.objects.get().protocol.rules.label("mucinous carcinoma").tissue_class.name == "LESION"
