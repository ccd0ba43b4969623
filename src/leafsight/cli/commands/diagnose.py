"""`leafsight diagnose`."""

import os
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from leafsight.cli.console import say, track
from leafsight.cli.options import CropOption, ModelOption, ThreadsOption
from leafsight.errors import UsageError

if TYPE_CHECKING:
    from leafsight.diagnosis.record import Diagnosis

FORMAT_OF_SUFFIX = {".csv": "csv", ".jsonl": "jsonl"}


def diagnose(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Photos, or folders of photos.")],
    model: ModelOption = "field",
    crop: CropOption = None,
    same_plant: Annotated[
        bool, typer.Option("--same-plant", help="The photos show one plant: give one verdict on them all.")
    ] = False,
    leaves: Annotated[
        bool, typer.Option("--leaves", help="Also find and judge each leaf in a photo.")
    ] = False,
    explain: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each photo here, with the evidence marked.")
    ] = None,
    format: Annotated[
        Literal["text", "jsonl", "csv"] | None,
        typer.Option(help="Default: text, or what a .csv or .jsonl output file calls for."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the results to this file.")
    ] = None,
    threads: ThreadsOption = None,
) -> None:
    """Name the crop and disease in photos of leaves.

    Exits with 1 if any photo could not be read, and with 2 if the call itself is wrong.
    """
    from leafsight.cli import results
    from leafsight.diagnosis.model import load

    if "" in paths:  # an unset shell variable, which would otherwise mean the working folder
        raise UsageError("One of the paths is empty.")
    photos = _photos_as_given(paths)
    if (first := next(photos, None)) is None:
        raise UsageError(f"There are no photos in {', '.join(paths)}.")
    records = load(model, threads).diagnose_many(
        chain([first], photos), crop=crop, same_plant=same_plant, leaves=leaves, explain=explain is not None
    )
    chosen = format or (output and FORMAT_OF_SUFFIX.get(output.suffix.lower())) or "text"
    failed = False

    def noting_errors(records: Iterable[Diagnosis]) -> Iterator[Diagnosis]:
        nonlocal failed
        for record in records:
            failed |= record.status == "error"
            yield record

    with results.open_results(output, chosen) as stream:
        if explain is not None:
            from leafsight.diagnosis.explaining import ExplanationFolder

            records = ExplanationFolder(explain, paths).fill(records, threads)
        # Results that scroll past on the terminal are their own progress.
        if sys.stderr.isatty() and not stream.isatty():
            records = track(records, "Diagnosing", sum(1 for _ in _photos_as_given(paths)))
        records = noting_errors(records)
        if chosen == "jsonl":
            results.write_jsonl(records, stream)
        elif chosen == "csv":
            results.write_csv(records, stream, leaves=leaves)
        else:
            from leafsight.cli.prose import write_text

            write_text(records, stream)
    if output is not None:
        say(f"The results are in {output}" + ("; some photos could not be read." if failed else ""))
    if explain is not None:
        say(f"The marked photos are in {explain}")
    if failed:
        raise typer.Exit(1)


def _photos_as_given(paths: list[str]) -> Iterator[str]:
    """Keeps the user's spelling, such as a leading `./`, which `Path` would drop."""
    from leafsight.photos.finding import find_photos

    for given in paths:
        start = Path(given)
        for found in find_photos([start]):
            below = found.parts[len(start.parts) :]
            yield os.path.join(given, *below)  # noqa: PTH118
