import signal
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from leafsight.photos.threads import in_order


@pytest.mark.parametrize(("owner", "name"), [(ThreadPoolExecutor, "submit"), (Future, "result")])
def test_an_interrupt_waits_until_the_pool_has_let_go_of_its_locks(owner, name, monkeypatch):
    method, finished = getattr(owner, name), []

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        finished.append(method(*arguments))
        return finished[-1]

    monkeypatch.setattr(owner, name, interrupted)
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs ignore it
    try:
        with pytest.raises(KeyboardInterrupt):
            list(in_order(abs, range(20), threads=2))
    finally:
        left = signal.signal(signal.SIGINT, earlier)
    assert len(finished) == 1
    assert left is signal.default_int_handler
