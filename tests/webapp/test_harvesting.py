from dataclasses import replace

import pytest

from ml.detectors.segmenter.recipes import RECIPES, SMALL, Recipe
from ml.outlines.geometry import stored_shape
from tests.slides import PROTOCOL_FILE, square
from tests.webapp.conftest import done, lamina
from webapp.annotations.editing import Change, save_changes
from webapp.detectors.models import TrainedModel
from webapp.harvesting.models import Candidate
from webapp.studies.models import Study
from webapp.studies.services import revise_protocol


@pytest.fixture
def missed(study):
    """Nobody outlined these slides' carcinomas, so to the model they are false alarms."""
    entries = {
        entry.slide.case.patient_number: entry for entry in study.study_slides.filter(slide__path__contains="lesion")
    }
    for patient in ("MRN-0", "MRN-1", "MRN-2", "MRN-4"):
        entries[patient].annotations.filter(label="Carcinoma").delete()
    return entries


def patients_of(candidates):
    return set(candidates.values_list("study_slide__slide__case__patient_number", flat=True))


def test_only_vouched_for_slides_of_training_patients_are_harvested(master, missed, people):
    """Patient 0 validates, and 4 tests."""
    save_changes(people["annotator"], missed["MRN-2"], [Change("doubt", 0, "Carcinoma", square(0, 0, 50))])
    first, again = (lamina("harvest", master.pk)[0]["candidates"] for _ in range(2))
    assert (first > 0, again, patients_of(Candidate.objects.filter(score__gt=0.8))) == (True, 0, {"MRN-1"})
    assert not patients_of(Candidate.objects) & {"MRN-0", "MRN-4"}
    assert not missed["MRN-2"].candidates.exists()


def test_judging_and_fine_tuning(master, missed, study, admin, clients):
    revise_protocol(None, study, PROTOCOL_FILE.read_text().replace("[classes]", '[classes]\nexcluded = ["Atypia"]'))
    missed["MRN-0"].annotations.filter(key="complete").delete()
    save_changes(None, missed["MRN-0"], [Change("a", 0, "Carcinoma", square(512, 512, 512))])
    missed["MRN-0"].annotations.filter(key="a").update(state="approved")
    done(admin.post(f"/api/models/{master.pk}/harvests"))
    expert, root = clients["reviewer"], f"/api/studies/{study.pk}/candidates"
    listed = expert.get(root).json()["results"]
    assert ([each["score"] for each in listed], clients["annotator"].get(root).status_code) == (
        sorted((each["score"] for each in listed), reverse=True),
        403,
    )
    entry = missed["MRN-2"]
    strongest = entry.candidates.latest("score")

    def judge(judgement):
        assert expert.put(f"{root}/{strongest.pk}/judgement", {"judgement": judgement}).status_code == 204
        return entry.annotations.values_list("label", "state").get(key__startswith="harvested")

    assert [judge(each) for each in ("other_lesion", "unsure", "lesion")] == [
        ("Atypia", "proposed"),
        ("Atypia", "deleted"),
        ("Carcinoma", "proposed"),
    ]
    assert study.study_slides.get(pk=entry.pk).stage_name == "to_review"
    expert.post(f"{root}/accept", {"up_to": expert.get(f"{root}/counts").json()["newest"]})
    seen = missed["MRN-1"].candidates.latest("score")
    expert.put(f"{root}/{seen.pk}/judgement", {"judgement": "false_alarm"})

    model = TrainedModel.objects.get(pk=done(admin.post(f"/api/models/{master.pk}/fine-tunings", {}))["model"])
    assert (model.origin, model.facts.hard_negatives - model.facts.unseen_hard_negatives) == ("fine_tuned", 1)
    assert not model.training_slides.get(slide=entry.slide).hard_negatives  # its statement is suspended
    taught = model.training_slides.get(slide=missed["MRN-1"].slide).hard_negatives
    assert any(stored_shape(each["geometry"]).equals(stored_shape(seen.geometry)) for each in taught)
    assert all(each["overall"] for each in admin.get(f"/api/studies/{study.pk}/models").json())


def test_the_segmenter_through_the_commands(cohort, south, tmp_path, monkeypatch):
    quick = replace(SMALL, least_steps=60)
    monkeypatch.setitem(RECIPES, "tiny", Recipe(quick, quick))
    (protocol := tmp_path / "p.toml").write_text(
        PROTOCOL_FILE.read_text().replace("patch-classifier", "two-step-segmenter")
    )
    for folder in (cohort, south):
        lamina("import", folder / "manifest.csv", "--study", "s", "--protocol", protocol, "--approved", "--exhaustive")
    Study.objects.get().study_slides.get(slide__path__endswith="s3-lesion.svs").annotations.filter(
        label="Carcinoma"
    ).delete()
    asked = ("--study", "s", "--center", "north", "--recipe", "tiny", "--group", "inflammation = Excluded")
    first = lamina("train", *asked)[0]["model"]
    calibrated = lamina("calibrate", first, "--center", "south")[0]["model"]
    refined = TrainedModel.objects.get(pk=lamina("harvest", calibrated, "--accept-all")[0]["model"])
    assert (refined.parent_id, refined.facts.groups, refined.fits) == (
        calibrated,
        {"Inflammation": "excluded"},
        {"north": "labels", "south": "labels"},
    )
    assert refined.facts.hard_negatives == refined.facts.unseen_hard_negatives > 0
    performance = lamina("evaluate", refined.pk, "--ignore-under", 275)[0]["performance"]
    assert (performance["patients"], performance["froc"]["lesions"], performance["classes"]["mean_accuracy"] > 0.6) == (
        3,
        3,
        True,
    )
    (screened,), _, _ = lamina("screen", south / "s7-lesion.svs", "--model", refined.pk, "--out", tmp_path)
    assert (screened["cell_px"], screened["epithelium"]) == (16, str(tmp_path / "s7-lesion.epithelium.tiff"))
    folds = lamina("crossvalidate", *asked, "--steps", 1, "--folds", 2)[0]["folds"]
    assert ([fold["plain"]["patients"] for fold in folds], TrainedModel.objects.count()) == ([2, 2], 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--group", "Carcinoma=excluded"], "must stay a lesion"),
        (["--group", "Fat=lesion"], "no label “Fat”"),
        (["--group", "Stroma=healthy"], "no class “healthy”"),
        (["--steps", "1"], "settings of the segmenter"),
    ],
)
def test_settings_are_checked_at_once(study, flags, message):
    assert message in lamina("train", "--study", "trial", "--center", "north", *flags)[2]


def test_the_built_in_stic_protocol(cohort):
    assert lamina("import", cohort, "--study", "t", "--protocol", "STIC", "--center", "north")[1] == 0
    rules = Study.objects.get().protocol.rules
    assert [rules.label(name).tissue_class.name for name in ("cancer", "stil")] == ["LESION", "EXCLUDED"]
