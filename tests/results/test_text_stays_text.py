import io

import pandas as pd

from fsmetrics.reporting.charts.style import plain
from fsmetrics.reporting.latex import latex_table
from fsmetrics.reporting.spreadsheet import csv_bytes


def test_a_spreadsheet_gets_no_formula_and_numbers_stay_numbers():
    table = pd.DataFrame(
        {"=1+1": ["=SUM(A1)", " @x", "-1+2", "-3.5", "a=b", None], "n": [-1.5, 0.1 + 0.2, 3, 4, 5, 6]}
    )
    read = pd.read_csv(io.BytesIO(csv_bytes(table)), keep_default_na=False)
    assert read["'=1+1"].tolist() == ["'=SUM(A1)", "' @x", "'-1+2", "-3.5", "a=b", ""]
    assert read["n"].tolist() == table["n"].tolist()


def test_latex_escapes_every_special_character():
    table = pd.DataFrame({"a#b": [r"\input{x} 5% & $1_"], "n": [0.12345]})
    lines = latex_table(table, pd.DataFrame([["", "best"]])).splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert lines[2:5] == [
        r"A\#b & N \\",
        r"\midrule",
        r"\textbackslash{}input\{x\} 5\% \& \$1\_ & \textbf{0.123} \\",
    ]


def test_latex_is_laid_out_as_pandas_would():
    table = pd.DataFrame({"Name": ["a", "b"], "Count": [1, 2], "Share": [0.5, None], "Kept": [True, False]})
    assert latex_table(table) == table.style.hide().format(precision=3, na_rep="--").to_latex(hrules=True)


def test_chart_labels_hold_no_tag_or_template():
    assert plain("<b>a</b> %{y}") == "&lt;b&gt;a&lt;/b&gt; %&#123;y}"
