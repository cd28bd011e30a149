import csv
import io
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import dump_svmlight_file

import kqlib as kq

HEADER = "length,mass,kind\n"
BODY = """\
1.50,1200.5,café
-2.25,980.0,thé
3.00,15000.5,café
0.75,1100.0,thé
4.10,2000.5,thé
2.20,700.5,café
"""
CLEAN = HEADER + BODY
X = [[1.5, 1200.5], [-2.25, 980], [3, 15000.5], [0.75, 1100], [4.1, 2000.5], [2.2, 700.5]]
Y = [-1, 1, -1, 1, 1, -1]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SPACES = CLEAN.replace(",", "   ")


def with_column(name, cells, table=CLEAN, separator=","):
    lines = zip([name, *cells], table.splitlines(), strict=True)
    return "".join(f"{cell}{separator}{line}\n" for cell, line in lines)


def test_a_clean_file(read):
    data = read(CLEAN)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert (data.feature_names, data.label_name) == (("length", "mass"), "kind")
    assert (data.sigma, data.delta, data.notes) == (None, None, ())
    assert (
        repr(data)
        == "Dataset: 6 points (3 café, 3 thé), 2 features, labels from 'kind' (+1 is thé)"
    )


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *[(name, "cp1252") for name in ("é", "µm", "Größe", "€", "Ãx", "plain")],
        *[(name, "utf-8") for name in ("é", "花弁", "кот", "σ", "🐱")],
        *[("花弁", encoding) for encoding in ("utf-16-le", "utf-16-be", "utf-32")],
    ],
)
@pytest.mark.parametrize("rows", [1, 20_000])
def test_the_last_word_of_a_file_can_decide_its_encoding(read, name, encoding, rows):
    data = read(("x,label\n" + "1.25,aardvark\n" * rows + f"2.5,{name}").encode(encoding))
    assert data.class_names == ("aardvark", name)
    assert len(data.notes) == (encoding == "cp1252" and not name.isascii())


def test_ascii_that_ends_in_control_characters_needs_no_note(read):
    for ending in ("\x1a", "\0" * 20):
        data = read("x,label\n1.5,a\n2.5,b\n" + ending)
        assert (data.X.tolist(), data.notes) == ([[1.5], [2.5]], ())


SAVED_OTHERWISE = {  # the file, and what the notes must mention
    "BOM": (CLEAN.encode("utf-8-sig"), None),
    "UTF-16": (CLEAN.encode("utf-16"), None),
    "UTF-16 without BOM": (CLEAN.encode("utf-16-be"), None),
    "Windows-1252": (CLEAN.encode("cp1252"), "Windows-1252"),
    "UTF-16, little-endian, without BOM": (CLEAN.encode("utf-16-le"), None),
    "UTF-16, padded with zeros": ((CLEAN + "\0" * 60).encode("utf-16-le"), None),
    "UTF-32": (CLEAN.encode("utf-32"), None),
    "UTF-32 without BOM": (CLEAN.encode("utf-32-be"), None),
    "Windows-1252 after a BOM": (b"\xef\xbb\xbf" + CLEAN.encode("cp1252"), "Windows-1252"),
    "Ctrl-Z at the end": ((CLEAN + "\x1a").encode("cp1252"), "Windows-1252"),
    "CRLF": (CLEAN.replace("\n", "\r\n"), None),
    "CR": (CLEAN.replace("\n", "\r"), None),
    "sep line": ("sep=:\n" + CLEAN.replace(",", ":"), None),
    "semicolons": (CLEAN.replace(",", ";"), None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "spaces": (SPACES, None),
    "comma and space": (CLEAN.replace(",", ", "), None),
    "savetxt": ("# " + SPACES, None),
    "trailing separators": (CLEAN.replace("\n", ",\n") + ",,,\n,,,\n", None),
    "minus sign": (CLEAN.replace("-", "−"), None),
    "decomposed accent": (CLEAN.replace("é", unicodedata.normalize("NFD", "é"), 1), None),
    "padded label": (CLEAN.replace("thé", " thé\u00a0", 1), None),
    "label case": (CLEAN.replace("thé", "THÉ", 1), "'thé' and 'THÉ' as one class"),
    "decimal commas": (GERMAN, "commas as decimal"),
    "decimal commas and spaces": (GERMAN.replace(";", " "), "commas as decimal"),
    "thousands commas": (CLEAN.replace("15000.5", '"15,000.5"'), "thousands"),
    "thousands points": (GERMAN.replace("15000", "15.000"), "thousands"),
    "thousands spaces": (GERMAN.replace("15000", "15\u202f000"), "thousands"),
    "title": ("Drinks; a study, 2024\n\n" + CLEAN, "row 1 ('Drinks; a study 2024') above"),
    "title and spaces": ("Our own drinks study\n" + SPACES, "row 1"),
    "metadata": ("Samples,6\nOperator,AB\n" + CLEAN, "rows 1 ('Samples 6') and 2"),
    "group names": ("Sizes,,Result\n" + CLEAN, "row 1"),
    "units": (HEADER + "cm,g,-\n" + BODY, "row 2 ('cm g -'), taken for units"),
    "units and a type": (HEADER + "cm,mg/dL,class\n" + BODY, "taken for units"),
    "unknown units": (HEADER + "ell,stone,\n" + BODY, "taken for units"),
    "footnote": (CLEAN + "\nSource: our lab\n", "row 9 ('Source: our lab') below"),
    "dashes": (HEADER + "-----,----,--\n" + BODY, "row 2, with only dashes"),
    "units and dashes": (HEADER + "cm,g,\n---,---,---\n" + BODY, "taken for units"),
    "many comments": ("#Column 1; x 2\n" * 20 + CLEAN, "17 more above"),
    "links": (with_column("Map", ["Map"] * 6), "('Map'): text"),
    "repeated subjects": (with_column("patient", [4, 4, 9, 2, 7, 5]), 'keep="patient"'),
    "empty row": (CLEAN.replace("0.75", ",,\n0.75"), "empty row 5"),
    "empty column": (CLEAN.replace(",", ",,"), "empty columns 2 and 4"),
    "IDs": (with_column("PatientID", [7, 7, 31, 2, 90, "5b"]), "column 1 ('PatientID')"),
    "row numbers": (with_column("lfd", range(1, 7)), "row numbers"),
    "pandas index": (with_column("", [40, 3, 17, 5, 99, 0]), "row numbers"),
    "R row names": (with_column("", range(1, 7), SPACES, " "), "row numbers"),
    "remarks": (with_column("remark", ["", '"a,\nb"', "", "", "", ""]), "('remark'): text"),
    "dates": (with_column("at", [f"2024-01-0{i} 12:30" for i in range(1, 7)]), "('at'): text"),
    "totals": (
        with_column("name", "abcdef") + "Total,9.3,20982,\n",
        "row 8 ('Total 9.3 20982') below",
    ),
}


@pytest.mark.parametrize(("content", "note"), SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_as_people_save_it(read, content, note):
    data = read(content)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert (data.feature_names, data.class_names) == (("length", "mass"), ("café", "thé"))
    assert data.rounding.tolist() == [0.005, 0.05]
    assert note in repr(data) if note else data.notes == ()


@pytest.mark.parametrize("title", ["", "Drinks\n"])
def test_no_header(read, title):
    data = read(title + BODY)
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)
    assert data.feature_names == ("column 1", "column 2")
    assert "no header" in data.notes[0]


def test_numbers_as_names(read):
    data = read("400,410,Class\n" + BODY)
    assert (data.feature_names, data.X.tolist()) == (("400", "410"), X)


AMBIGUOUS = [  # the file, the message, the way out, and the first point then
    ("x;k\n1.234;a\n2.500;b\n", 'Row 2 .*column 1.*decimal=","', {"decimal": ","}, [1234]),
    ("x\tk\n1,234\ta\n2,500\tb\n", "'1,234'.*decimal=", {"decimal": ","}, [1.234]),
    ('x,k\n"1,234",a\n2.5,b\n', "'1,234'.*decimal=", {"decimal": "."}, [1234]),
    ("400,410,kind\n" + BODY, "header=1 if", {"header": 1}, X[0]),
    ("0,1,2\n" + BODY, "header=1 if", {"header": 1}, X[0]),
    (HEADER + "ell,stone,name\n" + BODY, "header=1 or header=2", {"header": 1}, X[0]),
    (with_column("sex", "mmffmf"), "labels.*'sex'.*'kind'", {"label": "KIND "}, X[0]),
    (with_column("on", "110010"), 'Try: label="kind"', {"label": 4}, [1, *X[0]]),
    (with_column("t", ["5 s"] * 6), """(?s)'5 s'.*Try: ignore="t\"""", {"ignore": "t"}, X[0]),
    (with_column("mass", [0.5] * 6), "same name.*\nTry: ignore=3", {"ignore": [1]}, X[0]),
    (with_column("t_delta", [0.5] * 6), 'keep="t_delta"', {"keep": "t_delta"}, [0.5, *X[0]]),
    (CLEAN + "1,2,eau\n", "positive=.*Row 8 .*column 3.*slip", {"positive": "Eau"}, X[0]),
]


@pytest.mark.parametrize(("content", "message", "way_out", "first"), AMBIGUOUS)
def test_each_ambiguity_names_a_way_out_that_works(read, content, message, way_out, first):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert read(content, **way_out).X[0].tolist() == first


BAD = [
    ("\n\n" + CLEAN.replace("980.0", "x"), r"Row 5 \('-2.25 x thé'\), column 2 \('mass'\) holds"),
    ("sep=,\n" + CLEAN.replace("980.0", "x"), "Row 3 .*column 2"),
    (CLEAN.replace("1.50,1200.5", "n.d.,n.d."), "Row 2 .*column 1.*not a number"),
    (CLEAN + CLEAN, "Row 8 .*column 1.*'length'"),
    (CLEAN + "2 cm,5 g,eau\n", "Row 8 .*column 1.*not a number"),
    *[(CLEAN.replace("980.0", x), "Row 3 .*mass") for x in ["inf", "1e999", "10²", "1_0", "<5"]],
    (BODY.replace("2.20,700.5,café", "2,20,700.5,0"), "Row 6 .* has 4 cells"),
    ("x\n1.5\n2.5\n", "only one column"),
    ("x,label\n" + "".join(f"0.5,{i}\n" for i in range(30)), "30 different values"),
    (CLEAN.replace("980.0", "980,0"), "Row 3 .* has 4 cells"),
    (with_column("id", range(1, 7), "x,k\n" + "2,5,a\n3,5,b\n" * 3), "Row 2 .* has 4 cells"),
    (SPACES.replace("mass", "body mass"), "has 3 cells.*has 4"),
    (GERMAN.replace("980,0", "980.0"), "Row 3 .*column 2.*wrong decimal mark"),
    (with_column("r", ["", '"', "", '"', "", ""]), "Row 3 has a cell that does not end"),
    (with_column("mass_sigma", [1, 1, -1, 1, 1, 3]), "Row 4 .*column 1.*negative"),
    (with_column("m_sigma (mg)", [0.5] * 6, "x,m (g),k\n" + BODY), "same unit"),
    ("x,label\n1.5,a\n2.5,a\n", "only one class"),
    ("id,label\n1,a\n2,b\n", "No column of numbers.*keep="),
    (HEADER, "no rows of data"),
    ("", "is empty"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0", "Save it as xlsx"),
    (b"\x1f\x8b\x08\0 gzip 1,2", "Save it as xlsx"),
    (b"x,label\n1.5,\x81\n2.5,b\n", "Save it as xlsx"),
    (b"PK\x03\x04 cut short", "damaged"),
]


@pytest.mark.parametrize(("content", "message"), BAD)
def test_bad_files(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "knid"}, "No column is called 'knid'.*'kind'"),
        ({"positive": "eau"}, "no class 'eau'.*café.* or .*thé"),
        ({"label": "kind", "ignore": 3}, "only one of"),
        ({"ignore": [1, 2, 3]}, "No column is left"),
        ({"positive": ["thé", "café"]}, "Every class"),
        ({"decimal": "comma"}, "decimal option must be"),
        ({"header": -1}, "whole number"),
        ({"header": 99}, "Row 99 is empty"),
        ({"sheet": "a"}, "not an xlsx"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(ValueError, match=message):
        read(CLEAN, **options)


def test_a_file_that_is_not_there(tmp_path):
    with pytest.raises(ValueError, match=r"Cannot open .*absent\.csv"):
        kq.read_table(tmp_path / "absent.csv")


def test_size_limits(read):
    for content, limit in [
        ("1,a\n" * 100_001, "100,000 rows"),
        (("1," * 20_000 + "a\n") * 2, "20,000 columns"),
        (("1," * 1000 + "a\n") * 2001, "2,000,000 cells"),
        (("1 " * 1000 + "a\n") * 2001, "2,000,000 cells"),
        ("1 1:1\n-1 999999999:1\n", "20,000 columns"),
        (b"1" * 50_000_001, "50,000,000 bytes"),
    ]:
        with pytest.raises(ValueError, match=limit):
            read(content)


def test_a_doubtful_point_is_announced(read):
    data = read("x\tlabel\n1.234\ta\n2.500\tb\n")
    assert data.X[0, 0] == 1.234
    assert 'decimal=","' in data.notes[0]


def test_other_cells_settle_the_thousands(read):
    data = read("x;n;m;label\n1,5;1.234;1.486;a\n2,5;980;2.000,5;b\n")
    assert data.X[0].tolist() == [1.5, 1234, 1486]


def test_whole_numbers_after_comma_and_space(read):
    data = read("a, b, label\n7, 2, 0\n3, 4, 1\n")
    assert (data.feature_names, data.notes) == (("a", "b"), ())


def test_numeric_labels_sort_as_numbers(read):
    data = read("x,y2\n0.1,10\n0.2,9\n0.3,+10.0\n")
    assert data.y.tolist() == [1, -1, 1]
    assert "(1 labelled 9, 2 labelled 10)" in repr(data)


def test_positive(read):
    swapped = read(CLEAN, positive="CAFÉ")
    assert ((-swapped.y).tolist(), swapped.class_names) == (Y, ("thé", "café"))
    data = read(CLEAN + "1,2,eau\n", positive="thé")
    assert (data.y.tolist(), data.class_names) == ([*Y, -1], ("not thé", "thé"))
    assert "3 × 'café' and 1 × 'eau'" in repr(data)


def test_several_positives_are_joined(read):
    data = read(CLEAN + "1,2,eau\n", positive=["thé", "EAU"])
    assert (data.y.tolist(), data.class_names) == ([*Y, 1], ("café", "eau or thé"))
    data = read(CLEAN + "1,2,eau\n3,4,jus\n", positive=["thé", "eau"])
    assert data.class_names == ("not (eau or thé)", "eau or thé")


def test_no_class_is_called_a_slip_unless_it_is_rare(read):
    with pytest.raises(ValueError, match="positive=") as error:
        read("x,class\n" + "0.5,a\n1.5,b\n2.5,c\n" * 2)
    assert "slip" not in str(error.value)


def test_a_binary_feature_is_not_taken_for_a_label_of_three_classes(read):
    for kinds in ["abc", "012"]:
        rows = "".join(f"{i}.5,{i % 2},{kinds[i % 3]}\n" for i in range(12))
        with pytest.raises(ValueError, match="More than one column"):
            read("x,smoker,kind\n" + rows)


@pytest.mark.parametrize(
    ("header", "guess"),
    [
        ("bird,island,bill,sex,year", 'label="bird", positive="A"'),  # it stands at an end
        ("species,island,bill,year,sex", 'label="species", positive="A"'),  # by its name
        ("class,island,bill,year,sex", 'label="class", positive="A"'),
    ],
)
def test_a_guess_is_offered_as_one_beside_the_other_choices(read, header, guess):
    cells = {"island": "xxyyzz", "bill": np.arange(6) + 0.5, "sex": "mfmfmf", "year": "778899"}
    columns = [cells.get(name, "ABCABC") for name in header.split(",")]
    rows = "".join(",".join(map(str, row)) + "\n" for row in zip(*columns))
    with pytest.raises(ValueError, match=r"(?s)'island'.*'sex'.*'A'.*'B'.*'C'") as error:
        read(f"{header}\n{rows}")
    *_, warning, last = str(error.value).splitlines()
    assert warning == "The choice of label and positive is yours: the next line only guesses."
    assert last == f"Try: {guess}"


def test_a_name_settles_the_label(read):
    data = read(with_column("Target", "110010"))
    assert data.y.tolist() == [1, 1, -1, -1, 1, -1]
    assert "not column 4 ('kind')" in data.notes[0]


def test_ids_never_become_features_unannounced(read):
    assert "may hold IDs" in repr(read(with_column("tag", [804, 17, 2230, 95, 41, 660])))
    assert read(with_column("dose", range(6)), keep="dose").X[:, 0].tolist() == [*range(6)]
    assert read(with_column("Id", [0.5, 1, 2, 3, 4, 5])).feature_names[0] == "Id"


def test_a_first_column_of_serial_numbers_is_left_out_though_some_repeat(read):
    ids = [7304118, 7304562, 7304562, 691847, 7306231, 7307744]
    data = read(with_column(ids[0], ids[1:], BODY))
    assert data.X.tolist() == X
    assert "keep=1" in repr(data)
    prices = [125000, 340000, 340000, 99500, 410000, 278500]
    assert read(with_column(prices[0], prices[1:], BODY)).X[:, 0].tolist() == prices


@pytest.mark.parametrize(
    "name",
    [
        "e_mass",
        "E_MASS",
        "dmass",
        "d_mass",
        "mass_err",
        "mass error",
        "Mass.Unc",
        "massErr",
        "err_mass",
        "sigma_mass",
    ],
)
def test_errors_under_their_usual_names(read, name):
    table = with_column(name, [0.5] * 6)
    data = read(table)
    assert (data.X.tolist(), data.sigma.tolist()) == (X, [[0, 0.5]] * 6)
    assert f"""'{name}') for 'mass'. To use them as features instead: keep="{name}\"""" in repr(
        data
    )
    assert read(table, keep=name).feature_names == (name, "length", "mass")


@pytest.mark.parametrize(
    ("name", "cells", "is_noted"),
    [
        ("radius error", [0.5] * 6, False),  # there is no radius
        ("mass_std", [0.5] * 6, False),
        ("delta_length", [0.5] * 6, False),
        ("dlength", [0.1, -0.2, 0.1, 0.3, 0.2, 0.1], True),  # a change, since it has a sign
        ("dlength", [80.5] * 6, True),  # far larger than the lengths vary
        ("mass_error", [0.1, -0.2, 0.1, -0.3, 0.2, -0.1], True),  # residuals
        ("depth", [0.5] * 6, False),
    ],
)
def test_features_that_are_named_like_errors(read, name, cells, is_noted):
    data = read(with_column(name, cells))
    assert (data.X[:, 0].tolist(), data.sigma) == (cells, None)
    assert ("NAME_sigma" in repr(data)) == is_noted


def test_error_columns(read):
    table = with_column("Mass Sigma", range(1, 7), with_column("length_delta", [0.5] * 6))
    data = read(table)
    assert data.X.tolist() == X
    assert data.sigma.tolist() == [[0, i] for i in range(1, 7)]
    assert data.delta.tolist() == [[0.5, 0]] * 6
    assert "sigma to be 0 for column 3 ('length')" in repr(data)
    without = read(table, ignore="mass")
    assert without.sigma is None
    assert "Left out column 1 ('Mass Sigma')" in repr(without)


def test_rounding_comes_from_the_text(read):
    data = read("a,b,c,d,label\n1.50,2,1.5e3,70,x\n2.50,1.125,2.0E3,30,y\n")
    assert data.rounding.tolist() == [0.005, 0.0005, 50, 0.5]
    assert_allclose(data.standardized().rounding, data.rounding / data.X.std(axis=0))


@pytest.mark.parametrize(
    ("cells", "rounding"),
    [
        ("0 1 0 1 1 1", 0),
        ("1.0 3.0 2.0 3.0 1.0 2.0", 0),
        ("0 6 2 0 4 11", 0),
        ("17 18 17 19 20 18", 0.5),
        ("0 150 0 20 20 75", 0.5),
        ("12.8 13.2000000000001 12.5 0.30000000000000004 9.7 13.199999999999999", 0.05),
        (" ".join(f"{x:.18e}" for x in [5.1, 0, 4.9, 100, 0.3, 2]), 0.05),
        ("0.123456789012345 0.5 0.25 0.5 0.5 0.5", 5e-16),
    ],
)
def test_codes_are_exact_and_binary_artefacts_are_no_digits(read, cells, rounding):
    data = read(with_column("v", cells.split()), "kind")
    assert data.rounding.tolist() == [rounding, 0.005, 0.05]
    assert ("flags, codes or counts" in repr(data)) == (rounding == 0)


@pytest.mark.parametrize("style", [".4g", ".2e", ".2f"])
@pytest.mark.parametrize("seed", range(5))
def test_rounding_covers_the_true_error_and_little_more(read, style, seed):
    true = np.random.default_rng(seed).lognormal(3, 1.5, 200)
    data = read("a,label\n" + "".join(f"{x:{style}},{'xy'[i % 2]}\n" for i, x in enumerate(true)))
    assert np.abs(data.X[:, 0] - true).max() <= data.rounding[0]
    digits = {".4g": 4, ".2e": 3}.get(style)
    last = np.floor(np.log10(true.max())) + 1 - digits if digits else -2
    assert data.rounding[0] == pytest.approx(10.0**last / 2)


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(read, zero_based):
    file, points = io.BytesIO(), np.array(X) * (np.array(X) > 1)
    dump_svmlight_file(points, Y, file, zero_based=zero_based, comment="drinks")
    data = read(file.getvalue())
    assert_allclose(data.X, points)
    assert data.y.tolist() == Y
    assert data.feature_names[0] == ("feature 0" if zero_based else "feature 1")


def test_libsvm_options_and_digits(read):
    data = read("2 1:0.50 2:7 3:1\r3 3:2.5\r+1\r", positive=3, ignore=2)
    assert (data.X.tolist(), data.y.tolist()) == ([[0.5, 1], [0, 2.5], [0, 0]], [-1, 1, -1])
    assert data.rounding.tolist() == [0.005, 0.05]
    assert "Left out column 2 ('feature 2')" in repr(data)


@pytest.mark.parametrize("line", ["1 2:1 1:1", "1 1:nan", "1 1:0,5", "cat 1:1", "1 1:1 2"])
def test_libsvm_names_the_bad_row(read, line):
    with pytest.raises(ValueError, match=r"Row 4 .*LIBSVM"):
        read(f"1 1:1\n\n-1 1:2\n{line}\n1 1:3\n-1 1:4\n")


def test_a_precomputed_kernel_is_not_read_as_features(read):
    points = np.array(X)[:, :1]
    file = io.BytesIO()
    dump_svmlight_file(np.c_[1:7, points @ points.T], Y, file)
    with pytest.raises(ValueError, match="kernel matrix, not features"):
        read(file.getvalue())
    file = io.BytesIO()
    dump_svmlight_file(np.c_[1:7, np.arange(1.0, 37).reshape(6, 6)], Y, file)
    assert read(file.getvalue()).X.shape == (6, 7)


@given(
    cents=st.lists(st.tuples(*[st.integers(-(10**9), 10**9)] * 2), min_size=4, max_size=9),
    separator=st.sampled_from(",;\t "),
    marks=st.sampled_from([("", "."), ("", ","), (",", "."), (".", ","), ("'", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    top=st.sampled_from([[], [["Résumé"], []]]),
    header=st.booleans(),
)
def test_any_mix_of_styles(read, cents, separator, marks, encoding, top, header):
    points, style = np.array(cents) / 100, str.maketrans(dict(zip(",.", marks)))
    rows = [
        ["ab"[i % 2], *(f"{x:,.2f}".translate(style) for x in point)]
        for i, point in enumerate(points)
    ]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(top + [["k", "u", "v"]] * header + rows)
    data = read(file.getvalue().encode(encoding), 1, keep=[2, 3])
    assert_array_equal(data.X, points)
    assert data.y.tolist() == [(-1, 1)[i % 2] for i in range(len(points))]


@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.text(',;\t "\n#.-:0ae', max_size=3))))
def test_damage_gives_a_dataset_or_a_way_out(read, edits):
    text = CLEAN
    for at, insert in edits:
        text = text[:at] + insert + text[at + 1 :]
    try:
        data = read(text)
    except ValueError as error:
        assert str(error)[0].isupper() and ". " in str(error)  # a problem, then what to do
    else:
        assert np.isfinite(data.X).all() and set(data.y) == {-1, 1}
