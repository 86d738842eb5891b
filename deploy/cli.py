"""The `salitrace` command."""

import io
import os
import sys
from importlib.metadata import version

from django.conf import settings
from django.core.management import execute_from_command_line, load_command_class
from django.db import DatabaseError

# Scoring needs no study, so it runs without the settings and the models.
STANDALONE = ("evaluate", "leaderboard")
# So do these, when they are told where the dataset is.
DATASET_READERS = ("overlay", "export_frames")
USAGE = """\
usage: salitrace COMMAND [--help]

Try it     demo, simulate
Set up     create_study, configure_study, import_videos, import_tracks, import_attributes
Collect    serve, worker, status, prolific
Judge      filter_participants, compare_truth
Export     export_dataset, export_tracks, export_viewers, export_frames, overlay
Publish    release_dataset
Score      evaluate, leaderboard
Look after backup, restore, erase_participant

`salitrace help --commands` lists Django's own commands too.\
"""


def _is_standalone(command: str, *arguments: str) -> bool:
    has_dataset = any(argument.startswith("--dataset") for argument in arguments)
    return command in STANDALONE or (command in DATASET_READERS and has_dataset)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the terminal's encoding lacks
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE)
    elif sys.argv[1:] in (["version"], ["--version"]):  # Django would give its own
        print(version("salitrace"))
    elif _is_standalone(*sys.argv[1:]):
        settings.configure(USE_I18N=False)
        load_command_class("processing", sys.argv[1]).run_from_argv(sys.argv)
    else:
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "deploy.settings")
        try:
            execute_from_command_line()
        except DatabaseError as error:  # from one of Django's own commands, such as changepassword
            if "--traceback" in sys.argv:
                raise
            cause = " ".join(str(error).split())
            sys.exit(
                f"The database failed: {cause}. Check SALITRACE_DATA and DATABASE_URL, or run `migrate`."
            )
