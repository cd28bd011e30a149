"""How the number of labellings grows with the number of points."""

import math

import pandas as pd

from kqlib._inputs import require_count
from kqlib.capacity._family import Family, require_family


def sauer_bound(h: float, n: int) -> int:
    """Σ_{k≤h} C(n, k): the most labellings of n points by any family of VC dimension h.

    It is 2ⁿ up to n = h, and then grows only like nʰ. h may be `math.inf`.

    >>> [sauer_bound(3, n) for n in (3, 4, 5)]
    [8, 15, 26]
    """
    require_count("n", n, at_least=0)
    if h != math.inf:
        require_count("h", h, at_least=0)
    return 2 ** int(n) if h >= n else sum(math.comb(int(n), k) for k in range(int(h) + 1))


def growth_table(family: Family, d: int = 2, *, up_to: int = 10) -> pd.DataFrame:
    """growth(n) ≤ Σ_{k≤h} C(n, k) ≤ 2ⁿ, for n = 1, ..., `up_to` points with d coordinates.

    >>> from kqlib import Hyperplanes
    >>> growth_table(Hyperplanes()).loc[5].to_dict()
    {'growth': 22, "Sauer's bound": 26, 'all labellings': 32}
    """
    require_family(family)
    require_count("up_to", up_to, at_least=1)
    h, sizes = family.vc_dimension(d), range(1, int(up_to) + 1)
    return pd.DataFrame(
        [(family.growth(n, d), sauer_bound(h, n), 2**n) for n in sizes],
        index=pd.Index(sizes, name="n"),
        columns=["growth", "Sauer's bound", "all labellings"],
    )
