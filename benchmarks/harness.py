"""What the benchmarks share: running commands, peers' environments and the breast set."""

import json
import os
import subprocess
import sys
import time
import venv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LAMINA = Path(sys.executable).with_name("lamina")
PROTOCOL = Path(__file__).parent.parent / "webapp/operations/demo_protocol.toml"
PEERS = Path(__file__).with_name("peers")


@dataclass(frozen=True)
class Ran:
    value: Any  # the last line of its output, as JSON
    seconds: float
    peak_gb: float


def run(*command: object) -> Ran:
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Ran(json.loads(output.splitlines()[-1]), time.perf_counter() - started, peak_bytes / 1e9)


def lamina(*arguments: object) -> Ran:
    return run(LAMINA, *arguments, "--json")


def peer_python(name: str, *requirements: str) -> Path:
    """The Python of a peer's own virtual environment, which is made on first use."""
    folder = Path(os.environ.get("LAMINA_PEERS") or PEERS.with_name(".peers"), name)
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True)
        subprocess.run([folder / "bin/pip", "install", *requirements], check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return folder / "bin/python"


def breast_folder() -> Path:
    if not os.environ.get("LAMINA_TEST_DATA"):
        raise SystemExit("Skipped: LAMINA_TEST_DATA does not name the folder of real slides.")
    return Path(os.environ["LAMINA_TEST_DATA"], "breast").resolve()


def model_folder(model: int) -> Path:
    return Path(os.environ.get("LAMINA_HOME") or "~/.lamina", "models", str(model)).expanduser()
