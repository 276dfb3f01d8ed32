"""PostgreSQL, Redis and nginx, started for the tests on free ports of 127.0.0.1."""

import os
import shutil
import socket
import string
import subprocess
import tempfile
import time
from contextlib import closing, suppress
from glob import glob
from pathlib import Path

import psycopg2

DEPLOY = Path(__file__).parent.parent / "deploy"
PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", *sorted(glob("/usr/lib/postgresql/*/bin"), reverse=True)])
PROGRAMS = {name: shutil.which(name, path=PATH) for name in ("initdb", "postgres", "redis-server", "nginx", "openssl")}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)
    return found


class Server:
    user = None

    def __init__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="lamina-server-")), free_port()

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command(), stdout=log, stderr=log, user=self.user, cwd=self.folder)
        wait_for(lambda: self.process.poll() is not None or self.answers(), 60)
        assert self.process.poll() is None, (self.folder / "log").read_text()
        return self

    def answers(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def stop(self):
        """At once, as in a crash."""
        self.process.send_signal(self.abrupt_signal)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    abrupt_signal = 3

    def __init__(self, *settings):
        super().__init__()
        self.settings, self.databases = ["listen_addresses=127.0.0.1", "unix_socket_directories=", *settings], 0
        if self.user:
            shutil.chown(self.folder, self.user)
        # An order of words as in a natural language, which most servers have.
        making = [
            "--no-sync",
            "--username=lamina",
            "--auth=trust",
            "--encoding=UTF8",
            "--locale=C.UTF-8",
            "--locale-provider=icu",
            "--icu-locale=en",
        ]
        subprocess.run(
            [PROGRAMS["initdb"], "data", *making], check=True, capture_output=True, user=self.user, cwd=self.folder
        )

    def command(self):
        return [PROGRAMS["postgres"], "-D", "data", "-p", str(self.port), *(f"--{each}" for each in self.settings)]

    def address(self, name="postgres"):
        return f"postgresql://lamina@127.0.0.1:{self.port}/{name}"

    def answers(self):
        with suppress(psycopg2.OperationalError), closing(psycopg2.connect(self.address())):
            return True

    def new_database(self):
        self.databases += 1
        with closing(psycopg2.connect(self.address())) as connection:
            connection.autocommit = True
            connection.cursor().execute(f"CREATE DATABASE lamina_{self.databases}")
        return self.address(f"lamina_{self.databases}")


class Redis(Server):
    abrupt_signal = 9

    def command(self):
        return [PROGRAMS["redis-server"], "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def address(self):
        return f"redis://127.0.0.1:{self.port}"


class Nginx(Server):
    """With deploy/nginx.conf, and a certificate of its own."""

    abrupt_signal = 15

    def __init__(self, web_port):
        super().__init__()
        self.folder.chmod(0o755)
        self.certificate, self.address = self.folder / "certificate.pem", f"https://127.0.0.1:{self.port}"
        subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
        making = [
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-keyout",
            "key.pem",
            "-out",
            self.certificate,
            *subject,
        ]
        subprocess.run([PROGRAMS["openssl"], *making], check=True, capture_output=True, cwd=self.folder)
        names = {
            "LAMINA_WEB": f"127.0.0.1:{web_port}",
            "LAMINA_LISTEN": f"127.0.0.1:{self.port}",
            "LAMINA_TLS": self.folder,
        }
        site = string.Template((DEPLOY / "nginx.conf").read_text()).safe_substitute(names)
        temporary = " ".join(
            f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.folder / "nginx.conf").write_text(f"daemon off; pid pid; events {{}} http {{ {temporary}\n{site} }}")

    def command(self):
        return [PROGRAMS["nginx"], "-e", "stderr", "-p", self.folder, "-c", "nginx.conf"]
