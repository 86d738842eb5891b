from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from processing.backup.folder import back_up
from processing.management.study import DatabaseCommand


class Command(DatabaseCommand):
    help = "Copy the database and the clips to a folder. It is safe while assessors work."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="an earlier backup here is brought up to date")

    def run(self, folder: Path, **options: Any) -> None:
        with self.progress("Copying clips") as progress:
            back_up(folder, progress)
        self.stdout.write(f"Backed up to {folder}. It holds workers' ids, so keep it private.")
