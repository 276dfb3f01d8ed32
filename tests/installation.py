"""Lamina as its operator runs it: in processes of its own, on a new home."""

import base64
import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import requests

from tests.servers import wait_for

LAMINA = Path(sys.executable).with_name("lamina")
MAKE_ADMIN = """
from webapp.centers import tokens
root = User.objects.create_superuser("root", center=Center.objects.order_by("id").first())
print(tokens.issue(root, "test", 1, False))
"""


class Installation:
    def __init__(self, home, **settings):
        own = ("DJANGO_SETTINGS_MODULE", "LAMINA_URL", "LAMINA_DATABASE_URL", "LAMINA_REDIS_URL")
        inherited = {name: value for name, value in os.environ.items() if name not in own}
        self.home, self.environment, self.processes = home, inherited | {"LAMINA_HOME": str(home), **settings}, []

    def run(self, *arguments):
        return subprocess.check_output([LAMINA, *map(str, arguments)], env=self.environment, text=True)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def shell(self, script):
        return self.run("shell", "-v0", "-c", script).strip()

    def spawn(self, *arguments, **options):
        self.processes.append(subprocess.Popen([LAMINA, *arguments], env=self.environment, process_group=0, **options))
        return self.processes[-1]

    def start(self, port="0"):
        self.process = self.spawn("up", "--port", port, stdout=subprocess.PIPE, text=True)
        self.address = self.next_link()
        urllib.request.urlopen(f"{self.address}/sign-in", timeout=60).close()

    def next_link(self):
        return re.search(r"http://[^\s,]+", self.process.stdout.readline())[0]

    def stop(self, number=signal.SIGINT):
        for process in self.processes:
            with process, suppress(ProcessLookupError):
                os.killpg(process.pid, number)
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop(signal.SIGKILL)


class Api(requests.Session):
    """A script with a token."""

    def __init__(self, address, token, certificate=True):
        super().__init__()
        self.address, self.verify, self.trust_env = address, certificate, False
        self.headers["Authorization"] = f"Bearer {token}"

    def request(self, method, path, **options):
        return super().request(
            method, self.address + (path if path.startswith("/") else f"/api/{path}"), timeout=60, **options
        )

    def is_ready(self):
        with suppress(requests.ConnectionError):
            return self.get("/readyz").ok

    def begin_upload(self, name, length):
        named = {
            "Upload-Length": str(length),
            "Upload-Metadata": f"filename {base64.b64encode(name.encode()).decode()}",
        }
        return self.post("studies/1/uploads", headers=named)

    def send_piece(self, place, offset, piece):
        return self.patch(
            place, data=piece, headers={"Upload-Offset": str(offset), "Content-Type": "application/offset+octet-stream"}
        )

    def ended(self, job, seconds=240):
        return wait_for(lambda: (found := self.get(f"jobs/{job['id']}").json()).get("finished_at") and found, seconds)
