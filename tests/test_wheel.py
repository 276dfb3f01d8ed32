import os
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest

from tests.installation import Installation


@pytest.mark.long
def test_the_wheel_serves_pages_and_protocols_outside_the_checkout(tmp_path, monkeypatch):
    building = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(building, cwd=Path(__file__).parents[1], check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(installed := tmp_path / "installed")
    monkeypatch.chdir(tmp_path)
    with Installation(tmp_path / "home", PYTHONPATH=os.fspath(installed)) as site:
        site.start()
        assert b"/assets/index-" in urllib.request.urlopen(f"{site.address}/sign-in").read()
        asking = "from webapp.studies import services as its; print(its.__file__, *its.built_in_protocols())"
        assert site.shell(asking).split() == [str(installed / "webapp/studies/services.py"), "breast", "stic"]
