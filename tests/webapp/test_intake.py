"""Uploads, imports from allowed folders, and what becomes of a slide's file afterwards."""

import base64
import io
import json
import re
import shutil
import zipfile
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from ml.slides.discovery import files_under
from tests.slides import decoded, picture, square, write_aperio, write_mrxs, write_slide
from tests.webapp.conftest import lamina, run_jobs
from webapp.annotations.agreed import agreed_on
from webapp.annotations.models import Version
from webapp.centers.models import AuditEvent
from webapp.intake import uploads
from webapp.intake.models import Upload
from webapp.jobs.models import Job
from webapp.screening.models import Result
from webapp.slides.models import Slide


class Desk:
    """One person's view of the study's API."""

    def __init__(self, client, study):
        self.client, self.root = client, f"/api/studies/{study.pk}"

    def begin(self, name, length):
        headers = {
            "Upload-Length": str(length),
            "Upload-Metadata": f"filename {base64.b64encode(name.encode()).decode()}",
        }
        return self.client.post(f"{self.root}/uploads", headers=headers)

    def piece(self, url, offset, content):
        kind = "application/offset+octet-stream"
        return self.client.patch(url, content, content_type=kind, headers={"Upload-Offset": str(offset)})

    def upload(self, name, content):
        assert self.piece(self.begin(name, len(content))["Location"], 0, content).status_code == 204

    def post(self, path, /, **body):
        return self.client.post(f"{self.root}/{path}", body)

    def bring_in(self, **request):
        batch = self.post("imports", **request).json()
        run_jobs()
        assert Job.objects.get(pk=batch["job"]["id"]).state == "succeeded"
        return {row["file"]: row for row in self.client.get(f"/api/imports/{batch['id']}/files").json()["results"]}

    def slide(self, slide_id):
        return self.client.get(f"{self.root}/slides/{slide_id}").json()["slide"]

    def listed(self, **query):
        return [row["slide"]["id"] for row in self.client.get(f"{self.root}/slides", query).json()["results"]]

    def tile(self, slide_id):
        return self.client.get(f"/api/slides/{slide_id}/image_files/8/0_0.jpeg")


@pytest.fixture
def desks(clients, study):
    return SimpleNamespace(**{name: Desk(client, study) for name, client in clients.items()})


@pytest.fixture
def scan(tmp_path):
    return write_aperio(tmp_path / "scan.svs", picture(1024, 768), "MPP = 0.5|Barcode = SECRET-7").read_bytes()


@pytest.fixture
def archive(tmp_path, study):
    (folder := tmp_path / "archive").mkdir()
    assert lamina("folders", "--center", "north", "--allow", folder)[1] == 0
    return folder


def outcomes(report):
    return {file: row["outcome"] for file, row in report.items()}


def test_an_upload_goes_on_from_where_it_stopped(desks, scan, home):
    desk, url = desks.annotator, desks.annotator.begin("T7_p53.svs", len(scan))["Location"]
    desk.piece(url, 0, scan[:1000])
    assert desk.post("imports").status_code == 409
    assert desk.begin("T7_p53.svs", len(scan))["Location"] == url
    assert desk.client.head(url)["Upload-Offset"] == "1000"
    assert desks.admin.client.head(url).status_code == 404
    assert [desk.piece(url, *wrong).status_code for wrong in ((0, scan), (1000, scan))] == [409, 413]
    desk.piece(url, 1000, scan[1000:])
    request = {"pattern": "{patient}_{stain}", "diagnosis": "STIC"}
    assert desk.post("imports/preview", **request).json()["rows"][0]["patient"] == "T7"
    slide = desk.slide(desk.bring_in(**request)["T7_p53.svs"]["slide"])
    assert (slide["patient_number"], slide["stain"], slide["diagnosis"]) == ("T7", "p53", "STIC")
    assert desk.client.get(f"/api/slides/{slide['id']}/original").getvalue() == scan
    assert not [*home.glob("uploads/*"), *home.glob("scratch/*/*")]


def test_duplicates_are_known_by_content_within_a_center(desks, scan):
    for name in ("a.svs", "copy.svs"):
        desks.annotator.upload(name, scan)
    assert outcomes(desks.annotator.bring_in(patient="1")) == {"a.svs": "added", "copy.svs": "duplicate"}
    desks.annotator.upload("b.svs", scan)
    assert "another patient" in desks.annotator.bring_in(patient="2")["b.svs"]["message"]
    desks.visitor.upload("a.svs", scan)
    assert outcomes(desks.visitor.bring_in()) == {"a.svs": "added"}


def test_folders_zips_and_a_manifest_in_one_drop(desks, scan, tmp_path):
    for seed, name in enumerate(("loose", "zipped")):
        write_mrxs(tmp_path / f"{name}/{name}.mrxs", picture(1024, 1024, seed))
    for file in files_under(tmp_path / "loose"):
        desks.admin.upload(str(file.relative_to(tmp_path)), file.read_bytes())
    with open(shutil.make_archive(tmp_path / "z", "zip", tmp_path / "zipped"), "rb") as packed:
        desks.admin.upload("z.zip", packed.read())
    desks.admin.upload("cut.svs", scan[:-9000])
    desks.admin.upload(
        "list.csv", b"File;Centre;Patient\nLOOSE;north;1\nC:\\zipped.mrxs;North;2\ncut.svs;north;3\nlost.svs;north;4"
    )
    report = desks.admin.bring_in(manifest="list.csv")
    assert outcomes(report) == {
        "cut.svs": "failed", "loose/loose.mrxs": "added", "z.zip/zipped.mrxs": "added", "lost.svs (line 5)": "failed",
    }  # fmt: skip
    assert "cut off" in report["cut.svs"]["message"]
    zipped = report["z.zip/zipped.mrxs"]["slide"]
    assert (desks.admin.slide(zipped)["patient_number"], desks.admin.tile(zipped).status_code) == ("2", 200)
    original = zipfile.ZipFile(io.BytesIO(desks.admin.client.get(f"/api/slides/{zipped}/original").getvalue()))
    assert original.read("zipped/Data0000.dat") == (tmp_path / "zipped/zipped/Data0000.dat").read_bytes()
    assert (Slide.objects.count(), Upload.objects.count()) == (12, 0)


@pytest.fixture
def outlined_manifest(desks, scan, tmp_path):
    outline = {"geometry": square(10, 10, 300), "properties": {"classification": "Carcinoma"}}
    files = {
        "a.svs": scan,
        "a.geojson": json.dumps(outline).encode(),
        "b.svs": write_aperio(tmp_path / "b.svs", picture(512, 512, 1)).read_bytes(),
        "list.csv": b"slide,annotations,center,patient\na.svs,a.geojson,north,1\nb.svs,,south,2\nc.svs,,south,3",
    }
    for name, content in files.items():
        desks.admin.upload(name, content)


@pytest.mark.parametrize("is_agreed", [True, False])
def test_only_an_admin_brings_in_outlines_as_agreed(desks, outlined_manifest, study, people, is_agreed):
    desks.reviewer.upload("c.svs", b"...")
    assert desks.reviewer.post("imports", approved=True).status_code == 403
    assert desks.admin.post("imports/preview", manifest="list.csv").json()["has_outlines"]
    report = desks.admin.bring_in(manifest="list.csv", approved=is_agreed, exhaustive=True)
    entry = study.study_slides.get(slide=report["a.svs"]["slide"])
    agreed = agreed_on(entry)
    assert (len(agreed.version_ids), agreed.is_exhaustive, agreed.is_single_reader) == (is_agreed, is_agreed, False)
    assert entry.stage_name == ("agreed" if is_agreed else "to_review")
    assert AuditEvent.objects.filter(action="imported as agreed", actor=people["admin"]).count() == is_agreed


def test_another_center_s_files_wait_for_its_turn(desks, outlined_manifest):
    report = desks.admin.bring_in(manifest="list.csv")
    assert outcomes(report) == {"a.svs": "added", "b.svs": "skipped", "1 of the rows": "skipped"}
    assert "“south”" in report["b.svs"]["message"]
    assert Upload.objects.filter(name__in=["b.svs", "list.csv"]).count() == 2


def test_limits_and_a_full_disk_give_their_reason(desks, scan, monkeypatch):
    desk = desks.annotator
    assert [desk.begin(*bad).status_code for bad in (("../a.svs", 9), ("a.svs", 10**12), ("a.svs", -1))] == [
        400,
        413,
        400,
    ]
    url = desk.begin("a.svs", len(scan))["Location"]
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
        for response in (desk.begin("b.svs", 9), desk.piece(url, 0, scan)):
            assert (response.status_code, "disk is too full" in response.json()["detail"]) == (507, True)
    desk.piece(url, 0, scan)
    assert outcomes(desk.bring_in()) == {"a.svs": "added"}


def test_an_abandoned_upload_is_removed(desks, home):
    desks.annotator.begin("old.svs", 9)
    Upload.objects.update(touched_at=timezone.now() - timedelta(days=8))
    desks.annotator.begin("new.svs", 9)
    uploads.remove_abandoned()
    assert list(home.glob("uploads/*")) == [Upload.objects.get(name="new.svs").file]


def test_only_a_centers_own_folders_are_imported(desks, archive, scan, tmp_path, people, study):
    (archive / "good.svs").write_bytes(scan)
    (archive / "bad.svs").write_bytes(b"")
    (archive / "link.tiff").symlink_to(write_slide(tmp_path / "outside.tiff", picture(300, 300)))
    people["visitor"].memberships.update(role="admin")
    for desk, folder in ((desks.admin, archive / ".."), (desks.annotator, archive), (desks.visitor, archive)):
        for path in ("imports", "imports/preview", "folders"):
            assert desk.post(path, folder=str(folder), path=str(folder)).status_code == 403
    report = desks.admin.bring_in(folder=str(archive))
    assert outcomes(report) == {"bad.svs": "failed", "good.svs": "added", "link.tiff": "failed"}
    assert Slide.objects.get(pk=report["good.svs"]["slide"]).file == archive / "good.svs"
    assert desks.visitor.client.get(f"{desks.visitor.root}/imports").json() == []
    assert "overlaps" in lamina("folders", "--center", "south", "--allow", archive)[2]


def test_a_moved_or_changed_file_says_so_and_is_relinked(desks, archive, scan):
    def relink(name):
        return desk.client.put(f"/api/slides/{slide_id}/path", {"path": str(archive / name)})

    (archive / "a.svs").write_bytes(scan)
    desk, slide_id = desks.admin, desks.admin.bring_in(folder=str(archive))["a.svs"]["slide"]
    (archive / "a.svs").rename(archive / "b.svs")
    assert (desk.slide(slide_id)["problem"]["kind"], desk.tile(slide_id).status_code) == ("missing", 409)
    assert desk.bring_in(folder=str(archive))["b.svs"]["message"] == "relinked"
    write_aperio(archive / "b.svs", picture(1024, 768, seed=1))
    assert (desk.slide(slide_id)["problem"]["kind"], desk.tile(slide_id).status_code) == ("changed", 409)
    assert "another scan" in relink("b.svs").json()["detail"]
    assert relink("../scan.svs").status_code == 403
    write_aperio(archive / "without the barcode.svs", picture(1024, 768))
    assert (relink("without the barcode.svs").status_code, desk.tile(slide_id).status_code) == (204, 200)


def test_a_large_picture_gets_one_pyramid(desks, archive):
    Image.fromarray(picture(2600, 2000)).save(archive / "a.jpg")
    desks.admin.post("imports", folder=str(archive))
    run_jobs()
    slide_id = desks.admin.bring_in(folder=str(archive))["a.jpg"]["slide"]
    assert Job.objects.filter(kind="pyramid").get().state == "succeeded"
    assert decoded(desks.admin.tile(slide_id).content).shape == (125, 163, 3)
    assert desks.admin.client.get(f"/api/slides/{slide_id}/thumbnail.jpeg").status_code == 200


def test_what_identifies_a_patient_stays_in_the_center(desks, scan):
    desks.annotator.upload("SECRET-7.svs", scan)
    slide_id = desks.annotator.bring_in(patient="SECRET-7")["SECRET-7.svs"]["slide"]
    own, other, root = desks.reviewer.client, desks.visitor.client, f"/api/slides/{slide_id}"
    identity = own.get(f"{root}/identity").json()
    assert (identity["images"], identity["metadata"]["aperio.Barcode"]) == (["label", "macro", "thumbnail"], "SECRET-7")
    for path in ("identity", "identity/0.jpeg", "identity/1.jpeg", "original"):
        assert (own.get(f"{root}/{path}").status_code, other.get(f"{root}/{path}").status_code) == (200, 403)
    for path in (f"{root}/image.dzi", f"{root}/thumbnail.jpeg", f"{desks.visitor.root}/slides/{slide_id}"):
        assert not re.search(b"SECRET", other.get(path).content)
    assert (desks.reviewer.listed(search="secret"), desks.visitor.listed(search="secret")) == ([slide_id], [])
    assert desks.visitor.post("slides/changes", slides=[slide_id], stain="p53").status_code == 403


def test_scale_and_patient_are_entered_for_many(desks, tmp_path):
    for seed in range(2):
        desks.admin.upload(f"{seed}.tiff", write_slide(tmp_path / "a.tiff", picture(300, 300, seed), None).read_bytes())
    desks.admin.bring_in()
    ids = desks.admin.listed(view="no_scale")
    assert (len(ids), desks.admin.listed(view="no_patient")) == (2, ids)
    assert desks.admin.post("slides/changes", slides=ids, mpp="40x").status_code == 400
    desks.admin.post("slides/changes", slides=ids, mpp="0,25", patient="mrn-4")
    assert [(slide["mpp"], slide["is_test"]) for slide in map(desks.admin.slide, ids)] == [(0.25, True)] * 2
    assert len(desks.admin.listed(case=desks.admin.slide(ids[0])["case_id"])) == 4
    assert desks.admin.listed(view="no_scale") == desks.admin.listed(view="no_patient") == []


def test_a_corrected_scale_withdraws_the_result(desks, entry, model, tmp_path):
    lamina("screen", entry.slide.path, "--model", model.pk, "--out", tmp_path)
    assert desks.admin.listed(view="positive") == [entry.slide_id]
    desks.admin.post("slides/changes", slides=[entry.slide_id], mpp="0.25")
    assert desks.admin.listed(view="positive") == []
    assert desks.admin.client.get(f"{desks.admin.root}/slides/{entry.slide_id}/results").json() == []


def test_the_bin_hides_and_a_purge_removes(desks, entry, model, scan, home, tmp_path):
    desk = desks.admin
    desk.upload("a.svs", scan)
    ids = [entry.slide_id, desk.bring_in(patient="9")["a.svs"]["slide"]]
    lamina("screen", entry.slide.path, "--model", model.pk, "--out", tmp_path)
    assert desk.post("bin/purge", slides=ids).status_code == 404
    desk.post("bin", slides=ids)
    assert (desk.listed(view="bin"), len(desk.listed()), desk.tile(ids[0]).status_code) == (ids, 9, 404)
    desk.post("bin/restore", slides=ids)
    assert (desk.listed(view="positive"), desk.tile(ids[0]).status_code) == (ids[:1], 200)
    desks.annotator.post("bin", slides=ids)
    assert desks.annotator.post("bin/purge", slides=ids).status_code == 403
    assert desk.post("bin/purge", slides=ids).status_code == 200
    assert not [*(path for slide_id in ids for path in home.glob(f"slides/{slide_id}")), *home.glob("results/*")]
    assert not Result.objects.exists()
    assert not Version.objects.filter(annotation__study_slide=entry.pk).exists()
    assert (entry.slide.file.exists(), Slide.objects.get(pk=ids[1]).case.patient_number) == (True, "")


def test_a_list_of_any_length_takes_the_same_queries(desks, model):
    desks.admin.client.post(f"/api/models/{model.pk}/screenings", {})
    run_jobs()
    counts = []
    for size in (1, 10):
        with CaptureQueriesContext(connection) as queries:
            assert len(desks.admin.listed(page_size=size, order="score")) == size
        counts.append(len(queries))
    assert counts[0] == counts[1]
