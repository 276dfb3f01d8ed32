import logging
import time
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand
from django.db import connection

from webapp.centers.notifications import send_due_mail
from webapp.centers.welcome import mail_links
from webapp.intake.uploads import remove_abandoned
from webapp.jobs.foreground import prepare_database
from webapp.jobs.presence import announce
from webapp.jobs.sweeping import sweep
from webapp.screening.arrivals import screen_arrivals

PAUSE_SECONDS = 2
RECOVERY_SECONDS = 5  # workers lost the database too, and must have time to beat before they are given up on

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Keep requeueing lost jobs, queueing new slides, removing abandoned uploads and sending e-mail. Run one."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        prepare_database()
        announce([])
        has_failed = False
        with suppress(KeyboardInterrupt):
            while True:
                try:
                    if has_failed:
                        connection.ensure_connection()
                        time.sleep(RECOVERY_SECONDS)
                    for chore in (sweep, screen_arrivals, remove_abandoned, mail_links, send_due_mail):
                        chore()
                    has_failed = False
                except Exception:
                    if not has_failed:
                        logger.exception("Sweeping failed, and will be tried again")
                    connection.close()
                    has_failed = True
                time.sleep(PAUSE_SECONDS)
