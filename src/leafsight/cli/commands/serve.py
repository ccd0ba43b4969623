"""`leafsight serve`."""

import io
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leafsight.cli.console import printable
from leafsight.cli.options import ModelOption

if TYPE_CHECKING:
    from leafsight.web.addresses import Link


def serve(
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. Use 0.0.0.0 to let phones in, with a token."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    model: ModelOption = "field",
    corrections: Annotated[
        Path, typer.Option(metavar="DIR", file_okay=False, help='Where "This is wrong" saves photos.')
    ] = Path("leafsight-corrections"),
) -> None:
    """Run the web app and the HTTP API."""
    from leafsight.diagnosis.model import load
    from leafsight.web.addresses import access_for, links, listen
    from leafsight.web.app import create_app
    from leafsight.web.limits import Limits
    from leafsight.web.server import create_server

    loaded = load(model)
    with listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        access = access_for(host, address)
        app = create_app(loaded, corrections, access, Limits())
        show_links(links(address, port, access.token), for_phones=access.token is not None)
        print(printable(f"Corrections go to {corrections.resolve()}. Press Ctrl+C to stop."), flush=True)
        with suppress(KeyboardInterrupt):  # the usual way to stop
            create_server(app).run([listener])


def show_links(links: list[Link], *, for_phones: bool) -> None:
    first, *others = links
    print(f"leafsight is at {first.url}")
    if not for_phones:
        print("Only this computer can open it. For phones on its hotspot, add --host 0.0.0.0.")
        return
    import segno

    from leafsight.cli.console import console

    print("Join this computer's hotspot or network, and scan the code. Whoever has the link can get in.")
    # The colours are fixed, since some scanners cannot read a code that a light terminal has inverted.
    code = io.StringIO()
    segno.make_qr(first.url, error="m").terminal(code, compact=True)
    console().print(code.getvalue().rstrip("\n"), style="bright_white on black", soft_wrap=True)
    for link in others:
        print(printable(f"Also on {link.interface}: {link.url}"))
