from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from webapp.jobs.foreground import LaminaCommand, Outcome
from webapp.operations.backup import OUTSIDE, back_up


class Command(LaminaCommand):
    help = "Back up the database, models, results and uploaded slides into a new folder. Lamina may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, metavar="DIR")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        made = back_up(folder := options["folder"].absolute(), self.progress)
        lines = [f"Backed up {made['files']:,} files, {made['bytes'] / 1e6:,.0f} MB, to {folder}."]
        if outside := len(made["slides_outside"]):
            lines.append(
                f"{outside:,} slides lie in your own folders, so their files are not in it. See its {OUTSIDE}."
            )
        return Outcome(made, "\n".join(lines))
