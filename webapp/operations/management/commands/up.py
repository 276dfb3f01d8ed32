import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import connection

from webapp.centers.welcome import issue_link, needs_first_admin
from webapp.jobs.foreground import prepare_database
from webapp.operations.supervisor import supervise


class Command(BaseCommand):
    help = "Start the web server, the workers and the sweeper on this machine."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (default: %(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        if not (settings.FRONTEND_BUILD / "index.html").exists():
            raise CommandError("The frontend is not built. Run `make install`.")
        try:
            listener = socket.create_server(("127.0.0.1", options["port"]), backlog=1024)
        except (OSError, OverflowError) as error:
            cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else "no such port"
            raise CommandError(f"Port {options['port']} cannot be used ({cause}). Choose one with --port.") from error
        # An upload whose connection died unnoticed would otherwise hold its thread for ever.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if sys.platform == "linux":
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 30)
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 10)
        prepare_database()
        address = settings.LAMINA_URL or f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.stdout.write(f"Lamina is at {address}, with its data in {settings.LAMINA_HOME}. Ctrl-C stops it.")
        if needs_first_admin():
            self.stdout.write(f"Create the first admin with this one-time link: {address}{issue_link(None)}")
        self.stdout.flush()
        connection.close()
        supervise(listener, address, self.stderr.write)
