from dataclasses import dataclass

import pytest

from fsmetrics.cli import main
from tests.samples import small_class


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def fsmetrics(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in a folder that holds `class.csv`. It must end with `expect`, if any."""
    monkeypatch.chdir(tmp_path)
    small_class().to_csv("class.csv", index=False)

    def fsmetrics(*words, expect=0):
        monkeypatch.setattr("sys.argv", ["fsmetrics", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        outcome = Outcome(ended.value.code, *capsys.readouterr())
        assert expect in (outcome.code, None), outcome.err
        return outcome

    return fsmetrics
