"""How long does one call take, for the functions that have no benchmark of their own?"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from svm import best, clouds, header, row

import kqlib as kq


def calls():
    """Yield a name and the function to time."""
    points = np.random.default_rng(0).normal(size=(12, 2))
    shatter = partial(kq.shatter, progress=False)
    yield "shatter, lines, 5 points", partial(shatter, kq.Hyperplanes(), points[:5])
    yield "shatter, lines, 12 points", partial(shatter, kq.Hyperplanes(), points)
    yield "shatter, cubics, 12 points", partial(shatter, kq.Polynomials(3), points)

    cancer = kq.data.breast_cancer()
    select = partial(kq.select_model, progress=False)
    yield "select_model, 2,000 × 2", partial(select, *kq.CubicBoundary().sample(2000))
    yield "select_model, breast cancer", partial(select, cancer.X, cancer.y)
    yield "roc_study, breast cancer", partial(kq.roc_study, cancer.X, cancer.y, progress=False)

    compare = partial(kq.compare_kernels, progress=False)
    sigma = cancer.X.std(axis=0) / 100
    yield "compare_kernels, iris, delta", partial(compare, kq.data.iris(), delta=0.05)
    yield "compare_kernels, breast cancer, sigma", partial(compare, cancer, sigma=sigma)
    for n in 1500, 3000:
        yield f"compare_kernels, {n:,} × 10, delta", partial(compare, *clouds(n, 10), delta=0.1)


def reading(folder):
    header("CSV file", "read_table", "pandas.read_csv", "Ratio")
    for n in 10_000, 60_000:
        X, y = clouds(n, 30)
        path = folder / f"{n}.csv"
        table = pd.DataFrame(X).add_prefix("x").assign(label=y)
        table.to_csv(path, index=False, float_format="%.3f")
        ours, theirs = (best(partial(read, path)) for read in (kq.read_table, pd.read_csv))
        row(f"{n:,} × 30", f"{ours:.1f} s", f"{theirs:.2f} s", f"{ours / theirs:.0f}")


def main():
    header("Call", "CPU time")
    for name, call in calls():
        row(name, f"{best(call):.3f} s")
    with tempfile.TemporaryDirectory() as folder:
        reading(Path(folder))


if __name__ == "__main__":
    main()
