import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import kqlib as kq
from kqlib import viz

X, y = kq.data.overlapping(63)
MODELS = {"SVM": kq.SVM(kq.Gaussian(1)), "neighbours": KNeighborsClassifier(3)}


@pytest.fixture(scope="module")
def study():
    return kq.roc_study(X, y, MODELS, progress=False)


def test_agrees_with_libsvm_in_scikit_learns_loop(study):
    rival = make_pipeline(StandardScaler(), SVC(gamma=0.5, tol=1e-9))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    auc = cross_val_score(rival, X, y, cv=folds, scoring="roc_auc")
    assert_allclose(study.auc["SVM"], auc)
    assert_allclose(study.table.loc["SVM"], [auc.mean(), auc.std(ddof=1), auc.min(), auc.max()])
    assert not hasattr(MODELS["SVM"], "alpha_")


@pytest.mark.parametrize("name", MODELS)
def test_auc_is_the_share_of_pairs_in_order(study, name):
    for k in range(5):
        scores, labels = study.scores[name].to_numpy()[study.fold == k], y[study.fold == k]
        gaps = scores[labels > 0, None] - scores[labels < 0]
        assert study.auc.loc[k, name] == pytest.approx(np.mean((gaps > 0) + (gaps == 0) / 2))


@pytest.mark.parametrize("name", MODELS)
def test_the_mean_curve_has_the_mean_area(study, name):
    curve = study.curves[name]
    assert np.trapezoid(curve.tpr, curve.fpr) == pytest.approx(study.auc[name].mean())
    assert [curve.fpr[0], curve.tpr[0], curve.fpr[-1], curve.tpr[-1]] == [0, 0, 1, 1]
    assert np.diff(curve.tpr).min() >= 0
    assert curve.tpr_std.max() > 0 == curve.tpr_std[-1]


def test_a_held_out_point_has_no_say_in_scaling_or_tuning():
    before = kq.roc_study(X, y, folds=2, progress=False)
    after = kq.roc_study(np.vstack([[40, -40], X[1:]]), y, folds=2, progress=False)
    same_fold = before.fold == before.fold[0]
    assert_allclose(before.scores[same_fold][1:], after.scores[same_fold][1:])
    assert not np.allclose(before.scores[~same_fold], after.scores[~same_fold])


@pytest.mark.filterwarnings("error")
def test_the_default_models_on_rings():
    auc = kq.roc_study(*kq.data.rings(160), folds=2, progress=False).table["mean"]
    assert auc["logistic regression"] < 0.7
    assert auc.drop("logistic regression").min() > 0.95


def test_equal_points_tie():
    result = kq.roc_study(np.ones((30, 2)), [0, 1] * 15, progress=False)
    assert_array_equal(result.auc, 0.5)


def test_the_seed_reaches_a_users_model():
    first, again, other = (
        kq.roc_study(X, y, {"trees": ExtraTreesClassifier(3)}, seed=seed).scores
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert not first.equals(other)


def test_tables_and_text(study):
    frame, words = pd.DataFrame(X, index=range(100, 163)), np.where(y > 0, "<ill>", "(well)")
    result = kq.roc_study(frame, pd.Series(words), {"<b>": MODELS["SVM"]})
    assert_allclose(result.auc["<b>"], study.auc["SVM"])
    page = result._repr_html_()
    assert "&lt;b&gt;" in page and "&lt;ill&gt;" in page
    assert page.startswith('<div class="tex2jax_ignore mathjax_ignore">')


class Broken(LogisticRegression):
    def decision_function(self, X):
        return np.full(len(X), np.nan)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: kq.roc_study(X, np.ones(63)), "only one class"),
        (lambda: kq.roc_study(X, y, folds=1), "folds must be"),
        (lambda: kq.roc_study(X, y, folds=32), "has only 31"),
        (lambda: kq.roc_study(*kq.data.xor(), folds=2), "Tuning the models needs 3"),
        (lambda: kq.roc_study(*kq.data.overlapping(10_001)), "limited to 10,000"),
        (lambda: kq.roc_study(X, y, [kq.SVM()]), "map names"),
        (lambda: kq.roc_study(X, y, {"a": kq.SVM}), "'a' must be"),
        (lambda: kq.roc_study(X, y, {"a": LinearRegression()}), "'a' must be"),
        (lambda: kq.roc_study(X, y, {"a": kq.SVM(C=0)}), "'a' failed in fold 0: C must be"),
        (lambda: kq.roc_study(X, y, {"a": Broken()}), "NaN or infinite"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(ValueError, match=words):
        call()


class InterruptedNetwork(MLPClassifier):
    """Ctrl-C is pressed in the first step of its training."""

    def _backprop(self, *arguments):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def ctrl_c():
    """Python's usual handler, which a process that was started in the background lacks."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(
    "model",
    [
        InterruptedNetwork(),
        make_pipeline(StandardScaler(), InterruptedNetwork()),
        GridSearchCV(InterruptedNetwork(), {"alpha": [1, 2]}),
    ],
)
def test_ctrl_c_stops_a_network_that_would_swallow_it(model, ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        kq.roc_study(X, y, {"network": model})
    with pytest.raises(KeyboardInterrupt):
        viz.gallery({"network": model}, X, y)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_program_keeps_its_own_handler_of_ctrl_c(ctrl_c):
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    kq.roc_study(X, y, MODELS)
    assert signal.getsignal(signal.SIGINT) is signal.SIG_IGN


def test_a_study_runs_outside_the_main_thread(ctrl_c):
    with ThreadPoolExecutor() as pool:
        found = pool.submit(kq.roc_study, X, y, MODELS).result()
    assert_array_equal(found.auc, kq.roc_study(X, y, MODELS).auc)
