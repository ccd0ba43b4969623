"""Work on many photos at once, with flat memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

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

    def oldest() -> B:
        with _interrupts_deferred():
            return pending.popleft().result()

    try:
        for item in items:
            with _interrupts_deferred():
                pending.append(pool.submit(work, item))
            if len(pending) >= LOOK_AHEAD * threads:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Ctrl+C just after a pool takes one of its locks would leave it held, and the program would hang."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught = []
    signal.signal(signal.SIGINT, lambda *call: caught.append(call))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])
