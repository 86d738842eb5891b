"""The `salitrace` command."""

import os
import sys

from django.conf import settings
from django.core.management import execute_from_command_line, load_command_class

# Scoring needs no study, so it runs without the settings, which would create the data folder.
STANDALONE = ("evaluate", "leaderboard")


def main() -> None:
    if len(sys.argv) > 1 and sys.argv[1] in STANDALONE:
        settings.configure(USE_I18N=False)
        load_command_class("processing", sys.argv[1]).run_from_argv(sys.argv)
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")
        execute_from_command_line()
