from typing import Any

from django.core.management import CommandParser

from ml.errors import InvalidInput
from webapp.centers import second_factor
from webapp.centers.models import User
from webapp.jobs.foreground import LaminaCommand, Outcome


class Command(LaminaCommand):
    help = "Remove a person's second factor, as when the only site admin has lost their phone."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        super().add_arguments(parser)

    def perform(self, options: dict[str, Any]) -> Outcome:
        if (person := User.objects.filter(username__iexact=options["username"]).first()) is None:
            raise InvalidInput(f"Nobody has the username “{options['username']}”.")
        second_factor.remove(None, person)
        return Outcome({"username": person.username}, f"{person.username} has no second factor now.")
