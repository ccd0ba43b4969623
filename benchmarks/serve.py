"""What HTTP costs: one photo's latency, and a server under load. Everything stays on loopback.

python -m benchmarks.serve [--small] [--model NAME]
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import psutil

import leafsight
from benchmarks.common.phone_photos import SIZES, make_phone_photos, repeat_photos
from benchmarks.common.processes import LEAFSIGHT, run_measured
from benchmarks.common.serving import server
from benchmarks.common.tables import machine, print_table

CLIENTS = 16
LOAD_SECONDS = 300  # no request starts after this, so that a slow machine also finishes
BOUNDARY = "leafsight-benchmark-4f1c9a7be2d04c68"


@dataclass(frozen=True)
class Call:
    """A request, built beforehand so that the clients take little of the server's cores."""

    body: bytes
    expected: tuple[int, str | None]  # the HTTP status, and the record's if there is one
    content_type: str = f"multipart/form-data; boundary={BOUNDARY}"

    def outcome(self, connection: HTTPConnection) -> tuple[int, str | None]:
        connection.request("POST", "/api/diagnose", self.body, {"Content-Type": self.content_type})
        reply = connection.getresponse()
        content = reply.read()
        return reply.status, json.loads(content)[0]["status"] if reply.status == 200 else None


def form(*parts: tuple[str, bytes]) -> bytes:
    start = '--{}\r\nContent-Disposition: form-data; name="{}"; filename="leaf.jpg"\r\n\r\n'
    pieces = (start.format(BOUNDARY, name).encode() + content + b"\r\n" for name, content in parts)
    return b"".join(pieces) + f"--{BOUNDARY}--\r\n".encode()


def bad_calls(jpeg: bytes) -> list[Call]:
    size_at = jpeg.index(b"\xff\xc0") + 5
    return [
        Call(form(("photo", b"")), (200, "error")),
        Call(form(("photo", b"<html>Not found</html>")), (200, "error")),
        Call(form(("photo", jpeg[: len(jpeg) // 2])), (200, "error")),
        Call(form(("photo", jpeg))[:-100], (400, None)),
        Call(form(("photo", jpeg[:size_at] + b"\x75\x30" * 2 + jpeg[size_at + 4 :])), (413, None)),
        Call(form(*[("photo", b"")] * 51), (413, None)),
        Call(jpeg, (415, None), "image/jpeg"),
        Call(form(("photo", jpeg), ("crop", b"no such crop")), (422, None)),
    ]


def connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection("127.0.0.1", port, timeout=20))


def latency(model: leafsight.Model, port: int, photos: list[Path], rounds: int) -> list[object]:
    """The two ways take turns, so that both meet the same noise."""
    in_python, over_http = [], []
    with connect(port) as connection:
        for number in range(rounds + 2):
            photo = photos[number % len(photos)]
            body = form(("photo", photo.read_bytes()))
            started = time.perf_counter()
            call = Call(body, (200, model.diagnose(photo).status))
            between = time.perf_counter()
            if call.outcome(connection) != call.expected:
                raise SystemExit("HTTP and Python disagree.")
            in_python.append(between - started)
            over_http.append(time.perf_counter() - between)
    python, http = (1000 * statistics.median(seconds[2:]) for seconds in (in_python, over_http))
    return [rounds, python, http, f"{http / python:.2f}"]


def load(
    port: int, process: psutil.Process, good: list[Call], bad: list[Call], count: int
) -> tuple[float, dict]:
    """Good photos a second, and the rows that say what came back."""
    numbers = iter(range(count))
    outcomes, memory = [], []
    started = time.perf_counter()

    def client(_: int) -> None:
        with connect(port) as connection:
            for number in numbers:
                if time.perf_counter() - started > LOAD_SECONDS:
                    return
                is_bad = number % 10 == 9
                call = bad[number // 10 % len(bad)] if is_bad else good[number % len(good)]
                try:
                    outcome = call.outcome(connection)
                    verdict = "right" if outcome == call.expected else "500" if outcome[0] == 500 else "wrong"
                except OSError, HTTPException:
                    verdict = "lost"
                    connection.close()
                outcomes.append((is_bad, verdict))
                if is_bad:
                    memory.append(process.memory_info().rss / 1e6)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    rate = outcomes.count((False, "right")) / (time.perf_counter() - started)
    verdicts = Counter(verdict for _, verdict in outcomes)
    quarters = [memory[len(memory) * part // 4 : len(memory) * (part + 1) // 4] for part in range(4)]
    return rate, {
        "requests sent": f"{len(outcomes)} of {count}, {sum(is_bad for is_bad, _ in outcomes)} of them bad",
        "answered with 500": verdicts["500"],
        "lost": verdicts["lost"],
        "another answer than expected": verdicts["wrong"],
        "peak memory in each quarter, MB": ", ".join(f"{max(each, default=0):.0f}" for each in quarters),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="field")
    parser.add_argument("--size", choices=SIZES, default="12 MP", help="of the photos in the load test")
    parser.add_argument("--small", action="store_true", help="a quick check that the benchmark works")
    options = parser.parse_args()
    distinct, rounds, requests, listed = (2, 5, 80, 20) if options.small else (7, 40, 2000, 250)
    model = leafsight.load(options.model)
    print(f"{model.metadata.name}, on {machine()}\n")
    with tempfile.TemporaryDirectory() as scratch, server(options.model) as (port, process):
        folder = Path(scratch)
        made = {size: make_phone_photos(folder / size, distinct, size) for size in {"12 MP", options.size}}
        header = ["calls", "Python, median ms", "HTTP, median ms", "ratio"]
        print_table(header, [latency(model, port, made["12 MP"], rounds)], "One 12-megapixel photo")

        photos = made[options.size]
        repeat_photos(photos, folder / "batch", listed)
        run = run_measured(
            *LEAFSIGHT, "diagnose", folder / "batch", "--model", options.model, "--format", "jsonl"
        )
        good = [
            Call(form(("photo", each.read_bytes())), (200, model.diagnose(each).status)) for each in photos
        ]
        rate, rows = load(port, process, good, bad_calls(photos[0].read_bytes()), requests)
        rows["good photos a second over HTTP"] = rate
        rows["photos a second from the command line, after its start"] = run.lines_a_second
        rows["share of the command line's throughput"] = f"{rate / run.lines_a_second:.0%}"
        print_table(["measure", "result"], rows.items(), f"{CLIENTS} clients, {options.size} photos")


if __name__ == "__main__":
    main()
