"""Counts and lists as they are written in a sentence."""

from collections.abc import Iterable, Sequence


def counted(n: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(2000, "row")
    ('1 row', '2,000 rows')
    """
    return f"{n:,} {noun}{'s' * (n != 1)}"


def listed(items: Iterable[object], at_most: int | None = 10, word: str = "and") -> str:
    """
    >>> listed("a"), listed("abc", word="or"), listed("abcde", at_most=2)
    ('a', 'a, b or c', 'a, b and 3 more')
    """
    texts = [str(item) for item in items]
    if at_most is not None and len(texts) > at_most:
        texts[at_most:] = [f"{len(texts) - at_most:,} more"]
    return f" {word} ".join([", ".join(texts[:-1]), texts[-1]] if len(texts) > 1 else texts)


def plural(noun: str, items: Sequence[object], at_most: int | None = 10) -> str:
    """
    >>> plural("row", [2]), plural("row", [2, 5, 6])
    ('row 2', 'rows 2, 5 and 6')
    """
    return f"{noun}{'s' * (len(items) > 1)} {listed(items, at_most)}"
