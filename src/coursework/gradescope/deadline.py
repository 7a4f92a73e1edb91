"""Wall-clock deadlines, since Gradescope's timeout counts all of the autograder's time."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer


@contextmanager
def call_at_deadline(deadline: float, callback: Callable[[], object]) -> Iterator[None]:
    """Call `callback` in a thread if the block is still running at `deadline`.

    `deadline` is a value of `time.monotonic`. The block's exit waits for a running `callback`.
    """
    timer = Timer(deadline - time.monotonic(), callback)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
