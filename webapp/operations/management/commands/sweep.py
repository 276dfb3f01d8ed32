import time
from contextlib import suppress
from typing import Any

from django.core.management import BaseCommand

from webapp.centers.notifications import send_due_mail
from webapp.intake.uploads import remove_abandoned
from webapp.jobs.sweeping import sweep
from webapp.screening.arrivals import screen_arrivals

PAUSE_SECONDS = 2


class Command(BaseCommand):
    help = "Keep requeueing lost jobs, queueing new slides, removing abandoned uploads and sending e-mail."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        with suppress(KeyboardInterrupt):
            while True:
                sweep()
                screen_arrivals()
                remove_abandoned()
                send_due_mail()
                time.sleep(PAUSE_SECONDS)
