"""`leafsight survey`."""

from pathlib import Path
from typing import Annotated

import typer

from leafsight.cli.console import printable, say, track
from leafsight.cli.options import CropOption, ModelOption, ThreadsOption

LISTED_ERRORS = 5


def survey(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The photos, with a sub-folder for each plot.")
    ],
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Write report.html, photos.csv and photos.geojson here.")
    ],
    model: ModelOption = "field",
    crop: CropOption = None,
    title: Annotated[str | None, typer.Option(help="The report's title. Default: the folder's name.")] = None,
    threads: ThreadsOption = None,
) -> None:
    """Count and map disease in the photos of a field walk.

    A rerun with the same --output reads only new and changed photos.
    """
    from leafsight.diagnosis.model import load
    from leafsight.survey.running import run_survey
    from leafsight.survey.text import text_lines

    run = run_survey(folder, output, load(model, threads), crop=crop, title=title, track=track)
    if run.reused:
        say(f"Finished in an earlier run: {run.reused:,} of {len(run.survey.observations):,} photos.")
    print(*map(printable, text_lines(run.survey)), sep="\n")
    for photo in run.survey.errors[:LISTED_ERRORS]:
        say(f"{photo.name}: {photo.verdict.message}")
    if others := run.survey.errors[LISTED_ERRORS:]:
        say(f"and {len(others):,} more, which photos.csv lists")
    say(f"Wrote {run.report}")
    if run.survey.errors:
        raise typer.Exit(1)
