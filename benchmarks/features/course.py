"""A study from its draft on Prolific to an erasure. Each stage fills the pages of later ones."""

import shutil
from collections.abc import Callable
from typing import Any

from benchmarks.common import scratch
from benchmarks.features import (
    api,
    commands,
    completeness,
    library,
    pages,
    population,
    prolific,
    reuse,
    services,
)
from benchmarks.features.table import Table
from tests.support.prolific.server import StandIn


def follow(size: str, clips: int, sessions: int, stand_in: StandIn) -> Table:
    table = Table(size)

    def stage(function: Callable[..., None], *arguments: Any) -> None:
        with table.attempt(f"{function.__module__}.{function.__name__}"):
            function(*arguments)
        stand_in.exchanges.clear()  # or collecting garbage would add their number to the pages' times

    print(f"\nThe {size} study: {population.in_words(clips, sessions)}\n")
    table.print_heading()
    study = population.study_with_clips(clips)
    console, export, release = pages.Console(table, study), scratch(), scratch()

    stage(prolific.create, table, study)
    stage(pages.before_publishing, console)
    stage(prolific.publish, table, study)
    stage(population.add_crowd, study, sessions, stand_in.platform)
    stage(commands.judge, table, study)
    stage(population.decide, study, console.owner)
    stage(commands.validate, table, study)
    stage(prolific.steer, table, study)
    stage(pages.before_paying, console)
    stage(prolific.pay, table, study)

    stage(commands.export, table, study, export)
    stage(commands.release, table, study, release)
    stage(reuse.check_counting, table, study)
    stage(reuse.check_release, table, study, "3", "an exported folder")
    stage(commands.use_dataset, table, export)
    stage(library.measure, table, export, release)
    shutil.rmtree(export)  # so that the next release has only the console's export to draw on
    stage(services.worker, table, study)
    stage(reuse.check_release, table, study, "4", "the console's export")

    for tab in pages.TABS:
        stage(tab, console)
    stage(api.measure, table, study)

    stage(services.serve, table)
    stage(prolific.relink, table, study)
    stage(commands.look_after, table)
    stage(commands.move_tracks, table, study)
    stage(commands.change, table, study)
    table.checks.append(completeness.verdict(table))
    return table
