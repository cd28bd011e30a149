"""What the VC dimension bounds: the number of labellings (lesson 02), and the risk (lesson 03)."""

import math
from numbers import Real

import pandas as pd

from kqlib._inputs import require_count, require_positive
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


def vc_confidence(h: float, n: int, eta: float = 0.05) -> float:
    """√( (h (ln(2n/h) + 1) − ln(η/4)) / n ), for VC dimension h and n training points.

    The formula needs h ≤ n. Beyond that it would fall again and promise what is not true, so
    for h > n, and for h = `math.inf`, the result is `math.inf`: no guarantee.

    >>> round(vc_confidence(h=100, n=10_000), 6), vc_confidence(h=11, n=10)
    (0.251836, inf)
    """
    require_positive("h", h, or_infinite=True)
    require_count("n", n, at_least=1)
    if not (isinstance(eta, Real) and 0 < float(eta) < 1):
        raise ValueError(
            f"eta is the chance that the bound fails, so it must lie between 0 and 1, not {eta!r}. "
            "For 95% confidence, use 0.05."
        )
    if h > n:
        return math.inf
    return math.sqrt((h * (math.log(2 * int(n) / h) + 1) - math.log(eta / 4)) / n)


def risk_bound(empirical_risk: float, h: float, n: int, eta: float = 0.05) -> float:
    """R ≤ R_emp + vc_confidence(h, n, η), with probability at least 1 − η over training sets.

    It holds for all models of one family at once, if the family was chosen before the data were
    seen. The result is not cut off at 1: from 1 upwards, `math.inf` included, it is vacuous.

    >>> round(risk_bound(0.1, h=3, n=1000), 3), round(risk_bound(0.1, h=500, n=1000), 3)
    (0.264, 1.194)
    """
    if not (isinstance(empirical_risk, Real) and 0 <= float(empirical_risk) <= 1):
        raise ValueError(
            "empirical_risk is the share of training points that are misclassified, so it must "
            f"be from 0 to 1, not {empirical_risk!r}."
        )
    return float(empirical_risk) + vc_confidence(h, n, eta)
