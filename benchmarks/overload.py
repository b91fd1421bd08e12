"""Load-tests the server at ten times its capacity.

The load is open-loop: requests arrive at a fixed rate regardless of responses. No text repeats.
"""

import asyncio
import time
from collections import Counter, defaultdict
from itertools import cycle
from statistics import median

import aiohttp
import psutil

from benchmarks.arguments import create_parser
from benchmarks.local_server import make_pair_unique, read_italian_pairs, start_local_server
from benchmarks.serving import Pairs, post_concurrently, time_awaitable

LOAD_FACTOR = 10
PROGRESS_REPORT_COUNT = 10


async def generate_load(
    session: aiohttp.ClientSession,
    server: psutil.Process,
    pairs: Pairs,
    requests_per_second: float,
    duration_seconds: float,
) -> None:
    status_counts, latencies_by_status = Counter(), defaultdict(list)

    async def send_request(body: dict[str, str]) -> None:
        request_time = time.perf_counter()
        try:
            async with session.post("/judge", json=body) as response:
                await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            status_counts[type(error).__name__] += 1
        else:
            status_counts[response.status] += 1
            latencies_by_status[response.status].append(time.perf_counter() - request_time)

    start_time, report_count = time.perf_counter(), 0
    async with asyncio.TaskGroup() as requests:
        for index, pair in enumerate(cycle(pairs)):
            await asyncio.sleep(start_time + index / requests_per_second - time.perf_counter())
            elapsed = time.perf_counter() - start_time
            if elapsed >= report_count * duration_seconds / PROGRESS_REPORT_COUNT:
                report_count += 1
                megabytes = server.memory_info().rss / 1e6
                print(f"{elapsed:4.0f} s  {megabytes:6.0f} MB  {dict(status_counts)}", flush=True)
            if elapsed >= duration_seconds:
                break
            requests.create_task(send_request(make_pair_unique(pair, index)))
    load_factor = index / status_counts[200]
    print(f"{index:,} requests, {load_factor:.1f} times those served: {dict(status_counts)}")
    for status, latencies in latencies_by_status.items():
        print(f"{status}: median {median(latencies):.3f} s, max {max(latencies):.3f} s")


async def run_load_test(
    url: str, server: psutil.Process, pairs: Pairs, duration_seconds: float
) -> None:
    async with aiohttp.ClientSession(url, connector=aiohttp.TCPConnector(limit=0)) as session:
        await post_concurrently(session, pairs[:32])
        verdicts, seconds = await time_awaitable(post_concurrently(session, pairs[-128:]))
        capacity = len(verdicts) / seconds
        print(f"capacity: {capacity:.1f} pairs/s")
        await generate_load(session, server, pairs, LOAD_FACTOR * capacity, duration_seconds)


def main() -> None:
    parser = create_parser(__doc__)
    parser.epilog = "Other options are passed to the server."
    parser.add_argument("--seconds", type=int, default=300)
    arguments, server_options = parser.parse_known_args()
    pairs = read_italian_pairs(arguments.data_directory)
    with start_local_server(*server_options) as (url, server):
        asyncio.run(run_load_test(url, server, pairs, arguments.seconds))


if __name__ == "__main__":
    main()
