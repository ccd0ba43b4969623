"""The `leafsight` program."""

import atexit
import gc
import io
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from leafsight.cli import commands
from leafsight.cli.failures import one_line_failures

DECODING_COMMANDS = ("audit", "diagnose", "evaluate", "serve", "survey", "teach")


class Program(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with one_line_failures():
            return super().invoke(ctx)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"leafsight {version('leafsight')}")
        raise typer.Exit


def _leafsight(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    """Crop and disease from a phone photo of a leaf: offline, at once, and honest when unsure.

    Start with: leafsight diagnose my-leaf.jpg
    """


def build_app(wanted: str | None = None) -> typer.Typer:
    """The program with every command, or with only the one that is `wanted`, which starts sooner."""
    names = sorted(path.stem for path in Path(commands.__file__).parent.glob("[!_.]*.py"))
    # Help drawn by Rich would take longer than everything else that `--help` does.
    app = typer.Typer(
        cls=Program,
        callback=_leafsight,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in [wanted] if wanted in names else names:
        app.command(name)(getattr(import_module(f"{commands.__name__}.{name}"), str(name)))
    return app


def _start_quickly() -> None:
    """A run on one photo is mostly imports, and these spare them work that a diagnosis has no use for."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin as NumPy loads
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # the search reads every installed package
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def main() -> None:
    warnings.filterwarnings("ignore", module="PIL")  # about damaged EXIF, which the loader does without
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters in a name
    wanted = sys.argv[1] if sys.argv[1:] else None
    if wanted == "diagnose":
        _start_quickly()
    if wanted in DECODING_COMMANDS:
        from leafsight.photos.memory import return_large_blocks

        return_large_blocks()
    build_app(wanted)(prog_name="leafsight")
