"""Block-by-block work on several threads, with a progress bar."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_info, threadpool_limits
from tqdm import tqdm

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

# Every thread holds a block and its temporaries, so this also bounds memory.
MAX_THREADS = 4


def thread_count() -> int:
    """As many threads as BLAS may use, which follows a job's allowance and CPU affinity."""
    allowed = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return min(MAX_THREADS, *allowed or [os.cpu_count() or 1])


def in_order(work: Callable[[Item], Outcome], items: Sequence[Item]) -> Iterator[Outcome]:
    """Yield `work(item)` for each item, never running far ahead of the consumer."""
    if len(items) == 1:
        yield work(items[0])
        return
    threads = thread_count()
    waiting: deque[Future[Outcome]] = deque()
    bar = tqdm(total=len(items), unit="block", delay=5, mininterval=2, leave=False)
    with bar, threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
                bar.update()
        while waiting:
            yield waiting.popleft().result()
