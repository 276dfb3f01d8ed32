from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.operations.restore import restore

LISTED = 10


class Command(LaminaCommand):
    help = "Verify a backup, and restore it into an empty installation that is not running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        made = restore(options["folder"], self.progress)
        lines = [f"Restored the installation, with {made['slides']:,} slides."]
        if missing := made["slides_missing"]:
            some = ", ".join(missing[:LISTED]) + ", …" * (len(missing) > LISTED)
            lines.append(
                f"The files of {len(missing):,} are not where they were: {some}. Put them back, or relink them."
            )
        return Outcome(made, "\n".join(lines))
