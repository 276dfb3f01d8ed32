"""Keeping the web server, the workers and the sweeper running on one machine."""

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from webapp.operations.processes import PYTHON, web_server, workers

WORKER_GRACE_SECONDS = 3
WEB_GRACE_SECONDS = 8  # gunicorn waits 5 s for a connection that a browser opened ahead of need


def supervise(listener: socket.socket, address: str, report: Callable[[str], None]) -> None:
    """Run every process, start again any that ends, and stop them all at Ctrl-C."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    wanted = {
        "web server": web_server(f"fd://{listener.fileno()}"),
        **workers(),
        "sweeper": [*PYTHON, "django", "sweep"],
    }
    environment = {**os.environ, "LAMINA_URL": address}

    def start(name: str) -> subprocess.Popen[bytes]:
        shared = [listener.fileno()] if name == "web server" else []
        quiet = subprocess.DEVNULL  # errors go to standard error; the rest is Celery's advice on Ctrl-C
        # The web server inherits this mask. Its processes can hang when Ctrl-C and their parent both tell them to quit.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT] if shared else [])
        try:
            return subprocess.Popen(wanted[name], stdin=quiet, stdout=quiet, pass_fds=shared, env=environment)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    running = {name: start(name) for name in wanted}
    try:
        while not stopping.wait(1):
            for name, process in running.items():
                if process.poll() is not None and not stopping.is_set():
                    report(f"The {name} stopped (status {process.returncode}); starting it again.")
                    running[name] = start(name)
    finally:
        _stop(running)


def _stop(running: dict[str, subprocess.Popen[bytes]]) -> None:
    """A worker in the middle of a job is killed; the job is taken up again at the next start."""
    for process in running.values():
        process.terminate()
    started = time.monotonic()
    for name, process in reversed(running.items()):
        grace = WEB_GRACE_SECONDS if name == "web server" else WORKER_GRACE_SECONDS
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, started + grace - time.monotonic()))
        process.kill()
        process.wait()
