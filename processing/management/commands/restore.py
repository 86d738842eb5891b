from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from processing.management.base import PlainCommand, folder_path
from processing.operations.backup import restoring
from processing.operations.backup.clips import any_in_use
from processing.operations.backup.snapshots import Snapshot, choices, named
from salitrace.errors import InputError


class Command(PlainCommand):
    help = "Restore a backup into an installation that has no studies."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=folder_path)
        parser.add_argument("--snapshot", metavar="NUMBER", help="or its whole name (default: the newest)")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--check", action="store_true", help="only list and verify the snapshots")
        instead.add_argument(
            "--clips", action="store_true", help="only put back the clips that a working site has lost"
        )

    def handle(self, folder: Path, snapshot: str | None, check: bool, clips: bool, **options: Any) -> None:
        snapshots = choices(folder, snapshot)
        if check:
            self.report_on(snapshots)
            return
        newest = snapshots[0]
        with self.progress("Checking and copying clips") as progress:
            if clips:
                result = restoring.restore_clips(newest.folder, progress)
            else:
                result = restoring.restore(newest, progress)
        if not clips:
            self.stdout.write(f"Restored snapshot {newest}: {newest.contents()}.")
            self.stdout.write(
                "Pay is held until you record, on each study's Pay tab, what was paid after it."
            )
        self.stdout.write(f"Clips put back: {result.copied:,}.")
        if clips and result.copied:
            self.stdout.write(
                'If they were taken out of use, press "Check again" on the console\'s Clips tab.'
            )
        if any_in_use(result.lost):
            raise InputError(
                f"All else is in place, but these clips' files are missing or damaged: {named(result.lost)}. "
                "Run `restore --clips` on another backup, or withdraw them."
            )
        if result.lost:
            self.stdout.write(f"Withdrawn clips with no whole file: {named(result.lost)}.")

    def report_on(self, snapshots: list[Snapshot]) -> None:
        with self.progress("Checking snapshots") as progress:
            findings = list(restoring.check(snapshots, progress))
        for finding in findings:
            self.stdout.write(f"{finding.snapshot}: {finding.text}.")
        if not all(finding.whole for finding in findings):
            raise InputError("The backup is damaged.")
