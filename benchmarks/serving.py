"""Compares the server's throughput and latency with those of `batch` and the library.

Both are warmed up and receive each pair once, so neither benefits from a translation cache. They
run in alternating rounds, so that a change in system load affects both.
"""

import asyncio
import time
from collections.abc import Awaitable
from statistics import median

from aiohttp import ClientSession

from benchmarks.arguments import create_parser
from benchmarks.batch_runner import run_batch
from benchmarks.local_server import read_italian_pairs, start_local_server
from xentail import Judge

type Pairs = list[dict[str, str]]

CLIENT_COUNT = 32
PAIRS_PER_ROUND = 256
LATENCY_SAMPLE_COUNT = 100


async def post_json(session: ClientSession, path: str, body: dict) -> dict:
    async with session.post(path, json=body, raise_for_status=True) as response:
        return await response.json()


async def time_awaitable[T](awaitable: Awaitable[T]) -> tuple[T, float]:
    start_time = time.perf_counter()
    return await awaitable, time.perf_counter() - start_time


async def post_concurrently(session: ClientSession, pairs: Pairs) -> list[dict]:
    """Post `pairs` to /judge from `CLIENT_COUNT` clients, and return the verdicts in order."""
    pending_pairs, verdicts = enumerate(pairs), {}

    async def run_client() -> None:
        for index, pair in pending_pairs:
            verdicts[index] = await post_json(session, "/judge", pair)

    await asyncio.gather(*(run_client() for _ in range(CLIENT_COUNT)))
    return [verdicts[index] for index in range(len(pairs))]


async def measure_throughput(session: ClientSession, judge: Judge, pairs: Pairs) -> None:
    server_seconds = batch_seconds = 0.0
    identical_count = 0
    for start in range(0, len(pairs), PAIRS_PER_ROUND):
        round_pairs = pairs[start : start + PAIRS_PER_ROUND]
        verdicts, seconds = await time_awaitable(post_concurrently(session, round_pairs))
        server_seconds += seconds
        start_time = time.perf_counter()
        records = run_batch(judge, round_pairs)
        batch_seconds += time.perf_counter() - start_time
        identical_count += sum(
            verdict.items() <= record.items()
            for verdict, record in zip(verdicts, records, strict=True)
        )
    print(f"batch: {len(pairs) / batch_seconds:.1f} pairs/s")
    print(
        f"{CLIENT_COUNT} clients: {len(pairs) / server_seconds:.1f} pairs/s, "
        f"{batch_seconds / server_seconds:.0%} of batch"
    )
    print(f"verdicts equal in every field: {identical_count} of {len(pairs)}")


async def measure_latency(session: ClientSession, judge: Judge, pairs: Pairs) -> None:
    library_latencies, overheads = [], []
    for pair in pairs:
        # The sleeps let one process's threads stop spin-waiting before the other needs the cores.
        await asyncio.sleep(0.02)
        start_time = time.perf_counter()
        judge.judge(**pair)
        library_latencies.append(time.perf_counter() - start_time)
        await asyncio.sleep(0.02)
        _, seconds = await time_awaitable(post_json(session, "/judge", pair))
        overheads.append(seconds - library_latencies[-1])
    print(
        f"one client: {1000 * median(overheads):.1f} ms of overhead "
        f"on the library's {1000 * median(library_latencies):.1f} ms"
    )


async def measure_latency_during_diff(
    session: ClientSession, document_pairs: Pairs, pairs: Pairs
) -> None:
    documents = {
        name: "\n\n".join(pair[side] for pair in document_pairs)
        for name, side in (("a", "text"), ("b", "hypothesis"))
    }
    diff_request = asyncio.create_task(post_json(session, "/diff", documents))
    latencies = []
    for pair in pairs:
        await asyncio.sleep(0.1)
        if not diff_request.done():
            _, seconds = await time_awaitable(post_json(session, "/judge", pair))
            latencies.append(seconds)
    diff_request.cancel()
    word_count = sum(len(text.split()) for text in documents.values())
    print(
        f"one pair during a diff of {word_count:,} words: "
        f"median {1000 * median(latencies):.0f} ms, "
        f"max of {len(latencies)} {1000 * max(latencies):.0f} ms"
    )


async def run_benchmark(url: str, judge: Judge, pairs: Pairs, round_count: int) -> None:
    other_pairs = pairs[::-1]
    async with ClientSession(url) as session:
        await post_concurrently(session, other_pairs[:CLIENT_COUNT])
        run_batch(judge, other_pairs[:CLIENT_COUNT])
        judge.judge(**other_pairs[0])
        await measure_throughput(session, judge, pairs[: round_count * PAIRS_PER_ROUND])
        await measure_latency(session, judge, other_pairs[CLIENT_COUNT:][:LATENCY_SAMPLE_COUNT])
        await measure_latency_during_diff(session, other_pairs[300:800], other_pairs[200:240])


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--engine", default="fused")
    parser.add_argument("--rounds", type=int, choices=(1, 2, 3), default=3)
    arguments = parser.parse_args()
    pairs = read_italian_pairs(arguments.data_directory)
    with start_local_server("--engine", arguments.engine) as (url, _):
        judge = Judge(arguments.engine, cache=False)
        asyncio.run(run_benchmark(url, judge, pairs, arguments.rounds))


if __name__ == "__main__":
    main()
