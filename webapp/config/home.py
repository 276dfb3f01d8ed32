"""The folder that holds all of an installation's state."""

import os
import secrets
from pathlib import Path

from filelock import FileLock


def prepare_home() -> Path:
    home = Path(os.environ.get("LAMINA_HOME") or "~/.lamina").expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "broker").mkdir(exist_ok=True)
        if not os.environ.get("LAMINA_DATABASE_URL"):
            os.close(os.open(home / "lamina.sqlite3", os.O_CREAT, 0o600))  # the folder may be open to others
    except OSError as error:
        raise SystemExit(f"Error: LAMINA_HOME ({home}) cannot be used: {error.strerror}.") from error
    return home


def secret_key(home: Path) -> str:
    """The installation's key, made on first use and readable by its owner alone."""
    with (
        FileLock(home / "secret_key.lock"),
        open(os.open(home / "secret_key", os.O_RDWR | os.O_CREAT, 0o600), "r+") as file,
    ):
        if not (key := file.read().strip()):
            file.write(key := secrets.token_urlsafe(50))
    return key
