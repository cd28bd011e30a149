"""A deprecation fails the tests if our line is to blame, and not if another library's is."""

import subprocess
import sys
import warnings

import nbformat
import pytest

CATEGORIES = ["DeprecationWarning", "PendingDeprecationWarning", "FutureWarning"]
OURS = ["kqlib.svm", "kqteach.build", "__main__"]


def warning(category, module):
    return f"__import__('warnings').warn_explicit('old', {category}, 'a.py', 1, module={module!r})"


@pytest.mark.parametrize("category", CATEGORIES)
def test_in_pytest(category):
    for module in "kqlib.svm", "kqteach.build", __name__:
        with pytest.raises(eval(category)):
            eval(warning(category, module))
    with warnings.catch_warnings(record=True) as shown:
        eval(warning(category, "pandas.core"))
    assert len(shown) == 1


def test_scikit_learn_names_itself_when_we_are_to_blame():
    with pytest.raises(FutureWarning):
        eval(warning("FutureWarning", "sklearn.linear_model"))


@pytest.mark.parametrize("show_warnings", ["", "1"])
def test_in_a_notebook(tmp_path, monkeypatch, show_warnings):
    monkeypatch.setenv("KQLIB_SHOW_WARNINGS", show_warnings)
    cases = [(category, module) for category in CATEGORIES for module in (*OURS, "pandas.core")]
    cases.append(("FutureWarning", "sklearn.linear_model"))
    cells = [nbformat.v4.new_code_cell(warning(*case), execution_count=1) for case in cases]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "a.ipynb"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    future_warnings = "FFFF" if show_warnings else "FFF."
    assert report.split()[0] == "FFF." + "FFF." + future_warnings + "F", report
