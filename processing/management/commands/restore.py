from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from processing.backup.folder import restore
from processing.management.study import DatabaseCommand


class Command(DatabaseCommand):
    help = "Restore a backup into an installation that has no studies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def run(self, folder: Path, **options: Any) -> None:
        with self.progress("Copying clips") as progress:
            restore(folder, progress)
        self.stdout.write(f"Restored {folder}.")
