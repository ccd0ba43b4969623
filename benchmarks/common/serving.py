"""A server of our own, on a free loopback port."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from benchmarks.common.processes import LEAFSIGHT


@contextmanager
def server(model: str) -> Iterator[tuple[int, psutil.Process]]:
    command = [*LEAFSIGHT, "serve", "--port", "0", "--model", model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = re.search(r":(\d+)/", process.stdout.readline())
            if link is None:
                raise SystemExit("leafsight serve did not start.")
            yield int(link[1]), psutil.Process(process.pid)
        finally:
            process.terminate()
