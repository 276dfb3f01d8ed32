"""The `lamina` program."""

import sys

from django.core.management import execute_from_command_line

USAGE = """\
usage: lamina COMMAND [options]      (lamina COMMAND --help for each)

  up             start the web server, workers and sweeper
  demo           add a synthetic study with accounts, a model and results
  inspect        describe a slide or an outline file
  import         add the slides of a manifest or a folder to a study
  folders        allow a center to import from a folder in the browser
  train          train a model on a study's approved outlines
  crossvalidate  score a recipe on training patients, fold by fold
  calibrate      fit a model to another center, with its outlines or with none
  harvest        find a model's false alarms, and fine-tune on them
  evaluate       score a model on test patients
  screen         screen slide files with a model
  backup         back up the installation, even while it runs
  restore        restore a backup into an empty installation
  resetfactor    remove a person's second factor
  web, worker, sweep   one process each, for several machines

Django's own commands, such as changepassword, work too."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
    else:
        execute_from_command_line(["lamina", *sys.argv[1:]])
