"""Subsets of a list, stored as integers."""

from collections.abc import Iterator, Sequence


def iterate_masked[T](items: Sequence[T], mask: int) -> Iterator[T]:
    """Yield, in order, the `items` whose index is a set bit of `mask`."""
    while mask:
        lowest_bit = mask & -mask
        yield items[lowest_bit.bit_length() - 1]
        mask ^= lowest_bit
