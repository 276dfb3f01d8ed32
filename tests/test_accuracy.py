import pytest

from benchmarks.accuracy import figures, import_breast_set
from tests.installation import Installation


@pytest.mark.long
def test_the_default_recipe_on_the_breast_set(test_data, tmp_path, monkeypatch):
    """Floors against regressions; docs/benchmarks.md has the figures."""
    monkeypatch.setenv("LAMINA_HOME", str(tmp_path))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")
    import_breast_set()
    found = figures("default", "rumc", "jb", 0)
    assert min(found["Reference, master model"], found["New center, calibrated"]) >= 0.85
    assert found["Invasive patches that the master's filter keeps"] >= 0.99


@pytest.mark.long
def test_the_segmenter_on_the_breast_set(test_data, tmp_path):
    """Floors against regressions too. Its class accuracy is 0.61 to 0.70, by seed."""
    (site := Installation(tmp_path)).run(
        "import",
        test_data / "breast/manifest.csv",
        "--study",
        "b",
        "--protocol",
        test_data / "breast/lesion.toml",
        "--approved",
        "--exhaustive",
    )
    model = site.json("train", "--study", "b", "--center", "rumc", "--center", "jb")["model"]
    found = site.json("evaluate", model)["performance"]
    assert (found["classes"]["mean_accuracy"] > 0.58, found["slides"]["auc"]["value"] > 0.85) == (True, True)
