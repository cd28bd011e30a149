"""Three real data sets, read from the copies that come with scikit-learn."""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris

from kqlib.data._dataset import Dataset


def iris() -> Dataset:
    """Four lengths in centimetres of 100 irises: versicolor (−1) against virginica (+1).

    They were recorded to 0.1 cm, so each is known to within delta = 0.05 cm.
    Measured by Edgar Anderson and published by R. A. Fisher (1936).

    >>> iris()
    Dataset: 100 points (50 versicolor, 50 virginica), 4 features, with delta
    """
    source = load_iris()
    X = source.data[50:]
    y = np.where(source.target[50:] == 2, 1, -1)
    names = tuple(source.feature_names)
    delta = np.full(X.shape, 0.05)
    return Dataset(X, y, names, delta=delta, class_names=("versicolor", "virginica"))


def breast_cancer(*, all_features: bool = False) -> Dataset:
    """The size, shape and texture of cell nuclei in 569 samples: benign (−1) or malignant (+1).

    Each of the ten features is a mean over the nuclei in one image, and sigma is its standard
    error. With `all_features`, X has all 30 columns of the source (the means, their standard
    errors and the worst values) and there is no sigma.
    The Wisconsin diagnostic data of W. H. Wolberg, W. N. Street and O. L. Mangasarian (1995).

    >>> breast_cancer()
    Dataset: 569 points (357 benign, 212 malignant), 10 features, with sigma
    """
    source = load_breast_cancer()
    y = np.where(source.target == 0, 1, -1)
    d = 30 if all_features else 10
    sigma = None if all_features else source.data[:, 10:20]
    names = tuple(source.feature_names[:d].tolist())
    return Dataset(source.data[:, :d], y, names, sigma, class_names=("benign", "malignant"))


def diabetes() -> Dataset:
    """Ten measurements of 442 patients: is the disease worse than the median a year later (+1)?

    The data of B. Efron, T. Hastie, I. Johnstone and R. Tibshirani (2004) give the progression as
    a number. Cutting it at its median is our way of making a hard task with two classes.

    >>> diabetes()
    Dataset: 442 points (221 milder, 221 worse), 10 features
    """
    source = load_diabetes(scaled=False)
    y = np.where(source.target > np.median(source.target), 1, -1)
    return Dataset(source.data, y, tuple(source.feature_names), class_names=("milder", "worse"))
