import os
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser

from webapp.centers.welcome import issue_link, needs_first_admin
from webapp.jobs.foreground import prepare_database
from webapp.operations.processes import web_server


class Command(BaseCommand):
    help = "Migrate, and run the web server alone, behind a proxy that ends TLS."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")
        parser.add_argument("--processes", type=int, help="default: one a core, up to 8")

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.LAMINA_URL:
            raise CommandError("Set LAMINA_URL to the address at which people reach Lamina.")
        prepare_database()
        if needs_first_admin():  # not printed: a service's output is a log
            path = settings.LAMINA_HOME / "first-admin-link"
            path.touch(0o600)
            path.write_text(f"{settings.LAMINA_URL}{issue_link(None)}\n")
            self.stderr.write(f"The link that creates the first admin is in {path}.")
        os.execv((command := web_server(options["bind"], options["processes"]))[0], command)
