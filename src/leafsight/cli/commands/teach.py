"""`leafsight teach`."""

from pathlib import Path
from typing import Annotated

import typer

from leafsight.cli.console import printable, say, track
from leafsight.cli.options import FolderCropOption, GroupByOption, ThreadsOption


def teach(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Manifests or folders of labelled photos.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")],
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="The model to add to, bundled or taught. Default: field."),
    ] = None,
    crop: FolderCropOption = None,
    group_by: GroupByOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Add crops or diseases, or adapt to a farm, from a few photos.

    Ten or twenty photos of each condition are enough to start. A test split is never learnt from.
    """
    from leafsight.datasets.checks import summarise
    from leafsight.teaching import running

    lesson = running.teach(
        *data, output=output, model=model, crop=crop, group_by=group_by, threads=threads, track=track
    )
    for line in summarise(lesson.problems):
        say(line)
    print("\n".join(map(printable, lesson.lines())))
    if any(problem.kind == "photo" for problem in lesson.problems):
        raise typer.Exit(1)
