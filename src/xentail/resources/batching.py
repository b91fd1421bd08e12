"""Grouping of an iterable into batches that are bounded in item count and total size."""

from collections.abc import Callable, Iterable, Iterator

from more_itertools import constrained_batches

from xentail.errors import InputError


def iterate_batches[T](
    items: Iterable[T], *, max_count: int, max_size: int, get_size: Callable[[T], int]
) -> Iterator[list[T]]:
    """Group `items` lazily and in order.

    Args:
        items: The items. At most one is read ahead of the current batch.
        max_count: The maximum number of items in a batch.
        max_size: The maximum total size of a batch. A larger item gets a batch to itself.
        get_size: Returns the size of one item.

    Yields:
        Non-empty batches.

    Raises:
        InputError: If iterating over `items` raises it. The items before it are yielded first.
    """
    errors: list[InputError] = []

    def iterate_until_error() -> Iterator[T]:
        try:
            yield from items
        except InputError as error:
            errors.append(error)

    yield from map(
        list, constrained_batches(iterate_until_error(), max_size, max_count, get_size, False)
    )
    if errors:
        raise errors[0]
