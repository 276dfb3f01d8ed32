"""Hatch's build hook: a wheel holds the built frontend, so that installing it needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildFrontend(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        """`make install` builds it for an editable install, and the Dockerfile brings it without its source."""
        frontend = Path(self.root, "frontend")
        if version == "editable" or not frontend.exists():
            return
        if not (npm := shutil.which("npm")):
            raise SystemExit("Building Lamina from source needs Node 20 or later. Installing a wheel does not.")
        if not (frontend / "node_modules").exists():
            subprocess.run([npm, "ci"], cwd=frontend, check=True)
        subprocess.run([npm, "run", "build"], cwd=frontend, check=True)
