"""A running Lamina on a new home, and a client that is light enough to share its cores."""

import json
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

from benchmarks.harness import LAMINA, PROTOCOL, lamina, run

CONNECTIONS = 6  # as a browser opens
CSRF = "b" * 32
SIGN_IN = """
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("benchmark", center=Center.objects.order_by("id").first()))
print('"sessionid=%s"' % client.cookies["sessionid"].value)
"""


@dataclass(frozen=True)
class Server:
    port: int
    pid: int
    cookie: str = ""

    def call(self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None) -> Any:
        sent = {"Cookie": f"{self.cookie}; csrftoken={CSRF}", "X-CSRFToken": CSRF, "Content-Type": "application/json"}
        content = json.dumps(body) if isinstance(body, dict) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request(method, f"/api/{path}", content, sent | (headers or {}))
            answer = (response := connection.getresponse()).read()
        if response.status >= 400:
            raise SystemExit(f"{path} gave {response.status}: {answer!r}")
        return json.loads(answer) if response.getheader("Content-Type") == "application/json" else answer

    def seconds_for_tiles(self, paths: Sequence[str]) -> float:
        """http.client would spend as long on a tile as Lamina does, so this speaks HTTP itself."""

        def fetch(_: int) -> None:
            with socket.create_connection(("127.0.0.1", self.port)) as line, line.makefile("rb") as answers:
                for path in waiting:
                    line.sendall(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {self.cookie}\r\n\r\n".encode())
                    head = b"".join(iter(lambda: answers.readline().strip(), b""))
                    if not answers.read(int(re.findall(rb"Content-Length: (\d+)", head)[0])).startswith(b"\xff\xd8"):
                        raise SystemExit(f"{path} gave no JPEG: {head!r}")

        waiting, started = iter(paths), time.perf_counter()
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(fetch, range(CONNECTIONS)))
        return time.perf_counter() - started


@contextmanager
def serving(command: Sequence[str | Path], keep_open: tuple[int, ...] = ()) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, pass_fds=keep_open) as server:
        try:
            yield server
        finally:
            server.terminate()


@contextmanager
def lamina_serving(slides: Sequence[Path]) -> Iterator[Server]:
    """With the slides in study 1, numbered from 1. Commands run meanwhile use the same home."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["LAMINA_HOME"] = home
        rows = "".join(f'"{path}",benchmark\n' for path in slides)
        (manifest := Path(home, "manifest.csv")).write_text(f"slide,center\n{rows}")
        lamina("import", manifest, "--study", "benchmark", "--protocol", PROTOCOL)
        cookie = run(LAMINA, "shell", "--command", SIGN_IN).value
        with serving([LAMINA, "up", "--port", "0"]) as process:
            assert process.stdout is not None
            server = Server(int(re.findall(r":(\d+),", process.stdout.readline())[0]), process.pid, cookie)
            time.sleep(8)  # until the workers have started up
            yield server
