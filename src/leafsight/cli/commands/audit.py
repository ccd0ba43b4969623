"""`leafsight audit`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from leafsight.cli.console import printable, say, track
from leafsight.cli.options import FolderCropOption, GroupByOption, ModelOption, ThreadsOption


def audit(
    data: Annotated[
        list[Path], typer.Argument(metavar="DATA...", help="Manifests or folders of labelled photos.")
    ],
    output: Annotated[Path, typer.Option(metavar="DIR", help="Write audit.html and audit.json here.")] = Path(
        "leafsight-audit"
    ),
    output_format: Annotated[
        Literal["text", "json"], typer.Option("--format", help="How to print.")
    ] = "text",
    quick: Annotated[
        bool, typer.Option("--quick", help="Skip the search for wrong labels, which runs the model.")
    ] = False,
    model: ModelOption = "field",
    crop: FolderCropOption = None,
    group_by: GroupByOption = None,
    threads: ThreadsOption = None,
) -> None:
    """Find what is wrong with a data set.

    Looks for unreadable files, twins, wrong labels, thin classes, bad boxes and telltale backgrounds.
    Your files are never changed.
    """
    from leafsight.audit.report import to_json, write_report
    from leafsight.audit.running import audit_dataset
    from leafsight.audit.summary import text_lines
    from leafsight.diagnosis.model import load

    found = audit_dataset(
        data, None if quick else load(model), crop=crop, group_by=group_by, threads=threads, track=track
    )
    # Printed first, so that a folder that cannot be written loses none of the work.
    print(to_json(found) if output_format == "json" else "\n".join(map(printable, text_lines(found))))
    say(f"Wrote {write_report(found, output)}")
    if found.problems_of("photo"):
        raise typer.Exit(1)
