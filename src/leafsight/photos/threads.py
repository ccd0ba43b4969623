"""Work on many photos at once, with flat memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

# Enough queued work that one slow photo does not idle the other threads.
LOOK_AHEAD = 4


def core_count() -> int:
    return os.process_cpu_count() or 1


def in_order[A, B](work: Callable[[A], B], items: Iterable[A], threads: int | None = None) -> Generator[B]:
    """`map` across threads, one a core by default. It reads only a few items ahead of its consumer."""
    threads = threads or core_count()
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[B]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= LOOK_AHEAD * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
