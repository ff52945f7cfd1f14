"""The example data sets: bundled, or downloaded on request."""

import hashlib
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from fsmetrics import paths
from fsmetrics.errors import InputError, require_known
from fsmetrics.files import private_folder, write_whole
from fsmetrics.tables.options import Roles

PREFIX = "example:"
STUDENT_PERFORMANCE_URL = "https://archive.ics.uci.edu/static/public/320/student+performance.zip"


@dataclass(frozen=True)
class Example:
    name: str
    title: str
    description: str
    roles: Roles
    member: str | None = None
    """For a download: the file inside the publisher's archive."""
    sha256: str = ""
    log_outcome: str | None = None
    """For a table with several rows to a student: the outcome that suits discovery."""

    @property
    def path(self) -> Path:
        return (
            paths.home() / "downloads" / self.member
            if self.member
            else paths.ROOT / "data" / f"{self.name}.csv"
        )

    @property
    def needs_download(self) -> bool:
        return self.member is not None and not (self.path.is_file() and self.matches(self.path.read_bytes()))

    def matches(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256


_FINAL_GRADE = Roles("G3", split="median", exclude=("G1", "G2"))
_CORTEZ = (
    "Who ends the year above the median grade? From Cortez and Silva (2008), through the UCI repository."
)
EXAMPLES = {
    example.name: example
    for example in (
        Example(
            "econmath",
            "Economics course",
            "856 college students. Who scores above the median? From Charles Ballard, through Wooldridge's textbook.",
            Roles("score", split="median"),
        ),
        Example(
            "egsingle",
            "Held back a grade",
            "7,230 yearly records of 1,721 children, 5% of them held back. From the US Sustaining Effects study.",
            Roles("retained", student="childid"),
            log_outcome="math",
        ),
        Example(
            "simulated",
            "Simulated class",
            "300 made-up students. Four features are known to be useful, and the rest are noise.",
            Roles("label", student="student"),
        ),
        Example(
            "math",
            "Secondary school maths",
            f"395 students. {_CORTEZ}",
            _FINAL_GRADE,
            "student-mat.csv",
            "e47f9ee225e1ee6e69b7564e6dac7123e80b8486677fe111f351964cef5dec80",
        ),
        Example(
            "portuguese",
            "Secondary school Portuguese",
            f"649 students. {_CORTEZ}",
            _FINAL_GRADE,
            "student-por.csv",
            "a7594a11d7771c0efe1a740824e0e833da9c4cad07c39a9766a874575563fb3f",
        ),
    )
}


def find_example(address: str) -> Example | None:
    """The example that `example:NAME` stands for; None for any other address."""
    if not address.startswith(PREFIX):
        return None
    require_known(address.removeprefix(PREFIX), EXAMPLES, "example")
    return EXAMPLES[address.removeprefix(PREFIX)]


def example_path(example: Example) -> Path:
    if example.needs_download:
        download(example)
    return example.path


def download(example: Example) -> None:
    import pooch  # slow to import, and rarely needed

    by_hand = (
        f"Or get {example.member} from {STUDENT_PERFORMANCE_URL} yourself, and open it as your own file. "
        "The examples 'econmath', 'egsingle' and 'simulated' need no network."
    )
    try:
        archive = io.BytesIO()
        pooch.HTTPDownloader(timeout=20)(STUDENT_PERFORMANCE_URL, archive, None)
        inner = io.BytesIO(zipfile.ZipFile(archive).read("student.zip"))
        content = zipfile.ZipFile(inner).read(str(example.member))
    except OSError as error:
        raise InputError(
            f"The example '{example.name}' could not be downloaded: this machine seems to be offline, or the "
            f"publisher is down. Check the connection and try again. {by_hand}"
        ) from error
    except (zipfile.BadZipFile, KeyError):
        content = b""
    if not example.matches(content):
        raise InputError(
            f"The download of '{example.name}' is not the expected file. Try again later. {by_hand}"
        )
    private_folder(example.path.parent)
    write_whole(example.path, content)
