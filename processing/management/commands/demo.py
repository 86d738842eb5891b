import textwrap
from argparse import ArgumentParser
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command

from collector.models import Study
from processing.export.dataset import export_dataset
from processing.export.held import default_folder
from processing.management.base import add_jobs
from processing.management.study import DatabaseCommand, console_page
from processing.operations.admins import reset_admin
from processing.operations.site import listen
from processing.quality.validation import stored, wording
from processing.quality.validation.report import write_report
from processing.simulation import demo
from processing.simulation.eyes import add_simulated_gaze
from salitrace.errors import InputError


class Command(DatabaseCommand):
    help = "Simulate a sample study, export, score, validate and release its dataset, then serve the site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--videos", type=Path, metavar="DIR", help="use a sample of these, not generated clips"
        )
        parser.add_argument("--no-serve", action="store_true", help="stop before the site starts")
        parser.add_argument("--port", type=int, default=8000)
        add_jobs(parser)

    def run(self, videos: Path | None, no_serve: bool, port: int, jobs: int, **options: Any) -> None:
        if not no_serve:
            listen("127.0.0.1", port).close()  # a port in use is better known now than after the work
        study = demo.sample_study()
        with self.progress("Making clips") as progress:
            notes, know = demo.supply(study, videos, jobs, progress)
        know = cache(know)  # the crowd and the simulated eyes both ask
        with self.progress("Simulating a crowd") as progress:
            demo.fill(study, know, progress)
        add_simulated_gaze(study, know)
        out = default_folder(study)
        with self.progress("Exporting") as progress:
            # The same views as the release's, which can then reuse its files.
            summary = export_dataset(study, out, jobs=jobs, usable_only=True, progress=progress)
        self.stdout.write("\n".join([*notes, f"The simulated dataset is in {out}", *summary.lines()]))
        if (out / "SampleSubmission").exists():
            self.stdout.write("\nThe centre prior, scored on its test clips:")
            call_command(
                "evaluate",
                out / "SampleSubmission",
                dataset=out,
                jobs=jobs,
                no_cache=True,
                stdout=self.stdout,
            )
        self.validate(study, jobs)
        self.release(study, jobs)
        site = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        self.stdout.write(f"\nValidation report: {console_page(study, 'validation', site)}")
        self.stdout.write(f"Releases: {console_page(study, 'releases', site)}")
        self.stdout.write(f"Log in as demo with the password {reset_admin('demo')}")
        if no_serve:
            self.stdout.write(f"`salitrace serve` starts the site. Assessors' link: {study.link}")
        else:
            call_command("serve", port=port, jobs=jobs)

    def validate(self, study: Study, jobs: int) -> None:
        with self.progress("Validating") as progress:
            validation = stored.validate_now(study, jobs=jobs, progress=progress)
        self.stdout.write(f"\n{textwrap.fill(wording.summary(stored.result_of(validation)), 100)}")
        page = write_report(validation, settings.DATA / "demo-validation")
        self.stdout.write(f"The whole report, whose crowd and truth are both simulated, is {page}")

    def release(self, study: Study, jobs: int) -> None:
        try:
            with self.progress("Releasing") as progress:
                release = demo.release(study, jobs, progress)
        except InputError as refusal:  # the user's own videos have no licence yet
            self.stdout.write(f"\n{refusal}")
            return
        self.stdout.write(f"\n{release} of the simulated dataset is frozen as a release:")
        for path, file in release.files.items():
            if path.endswith(".zip"):
                self.stdout.write(f"  {path:32}{file['size'] / 1e6:6.1f} MB")
        command = f"salitrace release_dataset {release.version} --study {study} --out DIR"
        self.stdout.write(f"`{command}` writes it out, with its card, citation and checksums.")
