"""The `lamina` program."""

import sys

from django.core.management import execute_from_command_line

USAGE = """\
usage: lamina COMMAND [options]      (lamina COMMAND --help for each)

  up        start the web server, workers and sweeper
  demo      add a synthetic study with accounts, a model and results
  inspect   describe a slide or an outline file
  import    add the slides of a manifest or a folder to a study
  folders   allow a center to import from a folder in the browser
  train     train a model on a study's approved outlines
  calibrate fit a model to another center, with its outlines or with none
  evaluate  score a model on a center's test patients
  harvest   find a model's false alarms, and fine-tune on them
  crossvalidate  score a recipe on training patients, fold by fold
  screen    screen slide files with a model

Django's own commands, such as changepassword, work too."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
    else:
        execute_from_command_line(["lamina", *sys.argv[1:]])
