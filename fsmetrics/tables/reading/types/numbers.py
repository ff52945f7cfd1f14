"""Numbers as people write them: either decimal mark, thousands marks, signs and units."""

import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import matching

_EXPONENT = r"(?:[eE][+-]?\d+)?"
_PLAIN = rf"[+-]?(?:\d+\.?\d*|\.\d+){_EXPONENT}"
_THOUSANDS = r"[1-9]\d{0,2}(?:[T ']\d{3})+|[1-9]\d?(?:T\d\d)+T\d{3}"  # The second is Indian grouping.
_WRITTEN = rf"[+-]?(?:(?:\d+|{_THOUSANDS})(?:D\d*)?|D\d+){_EXPONENT}"
_BY_MARK = {
    ".": _WRITTEN.replace("T", ",").replace("D", r"\."),
    ",": _WRITTEN.replace("T", r"\.").replace("D", ","),
}
_MAY_BE_NUMBER = r"[^A-Za-z]*[\d０-９][^A-Za-z]*(?:[eE][+-]?\d+|[ °][A-Za-z/]+)?"
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_SYMBOL = "[%$€£¥₹]"
_UNIT = rf"{_SYMBOL}|°[CF]?| [A-Za-z][A-Za-z/]{{0,11}}$"
_SIGNS = [("[−–]", "-"), ("’", "'"), (r"^\((.+)\)$", r"-\1"), (r"^([\d.,][\d., ']*)-$", r"-\1")]
_LOOKS_NUMERIC = re.compile(
    rf"[(+\-−–]?{_SYMBOL}?\s?-?[.,]?\d[\d.,'’\s]*{_EXPONENT}\s?{_SYMBOL}?[)-]?|[+-]?(?i:inf|infinity)"
)
INFINITY = r"[+\-−]?(?i:inf|infinity|∞)"


def looks_numeric(cell: str) -> bool:
    """A loose test, for telling headers from data."""
    return len(cell) < 40 and bool(_LOOKS_NUMERIC.fullmatch(cell))


def reads_either_way(text: str) -> bool:
    """Whether the mark could be a decimal or a thousands mark, as in 1.234."""
    return bool(re.fullmatch(_EITHER_WAY, text))


@dataclass(frozen=True)
class Numerals:
    """A column's distinct values without units, and which are numbers by each decimal mark."""

    texts: pa.Array
    fits: dict[str, np.ndarray]
    plain: bool = False
    unit: str = ""
    has_unit: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    totals: np.ndarray | None = None
    """For marks, what each is out of."""

    @property
    def recognised(self) -> np.ndarray:
        return self.fits["."] | self.fits[","]

    @property
    def evident_marks(self) -> set[str]:
        """The decimal marks that some value can only be read with."""
        return {
            mark
            for mark, fits in self.fits.items()
            if (self.recognised & ~self.fits[other_mark(mark)] & fits).any()
        }

    def ambiguous(self) -> np.ndarray:
        return matching(self.texts, _EITHER_WAY) if self.has(".") or self.has(",") else np.zeros(0, bool)

    def has(self, mark: str) -> bool:
        return bool(pc.any(pc.match_substring(self.texts, mark)).as_py())

    def grouped(self, mark: str) -> bool:
        """Whether any value has thousands marks, given the decimal mark."""
        return not (self.plain and mark == ".") and bool(
            matching(self.texts, f".*[{other_mark(mark)} '].*").any()
        )

    def parse(self, mark: str) -> np.ndarray:
        texts = self.texts
        if not (self.plain and mark == "."):
            texts = pc.replace_substring_regex(texts, f"[{other_mark(mark)} ']", "")
            texts = pc.replace_substring(texts, ",", ".")
        numbers = texts.cast(pa.float64()).to_numpy()
        whole = (np.abs(numbers) < 2**53).all() and (numbers == np.trunc(numbers)).all()
        if whole and not pc.any(pc.match_substring(texts, ".")).as_py():
            return numbers.astype(np.int64)
        return numbers


def _are_digits(values: pa.Array) -> np.ndarray:
    return pc.ascii_is_decimal(values).to_numpy(zero_copy_only=False)


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def find_numerals(values: pa.Array, expected_unit: str = "") -> Numerals:
    digits = _are_digits(values)
    if digits.all():
        return Numerals(values, {".": digits, ",": digits}, plain=True)
    plain = matching(values, _PLAIN)
    if plain.all():
        return Numerals(values, {".": plain, ",": matching(values, f"[^.]*|{_EITHER_WAY}")}, plain=True)
    if not matching(values, _MAY_BE_NUMBER).any():
        return Numerals(values, {".": plain, ",": plain})
    # Only digits and spaces are normalised: NFKC would turn 5² into 52.
    widened = matching(values, ".*[²³¹⁰-₉¼-¾①-⑳].*")
    texts = pc.if_else(widened, values, pc.utf8_normalize(values, "NFKC"))
    unit, has_unit = _common_unit(texts, expected_unit)
    if unit:
        texts = pc.replace_substring_regex(texts, f" ?{re.escape(unit)} ?", "", max_replacements=1)
    for pattern, replacement in _SIGNS:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    fits = {mark: matching(texts, pattern) for mark, pattern in _BY_MARK.items()}
    return Numerals(texts, fits, unit=unit, has_unit=has_unit)


def _common_unit(texts: pa.Array, expected: str) -> tuple[str, np.ndarray]:
    """The one unit at the start or end of the values. A word counts only if expected, or if most carry it."""
    found = pc.struct_field(pc.extract_regex(texts, rf"^[^A-Za-z]*?(?P<unit>{_UNIT})(?:[^A-Za-z]*)$"), "unit")
    units = pc.unique(found.drop_null())
    has_unit = found.is_valid().to_numpy(zero_copy_only=False)
    if len(units) != 1:
        return "", has_unit
    unit = units[0].as_py().strip()
    inside = matching(texts, rf".*\d.*{re.escape(unit)}.*\d.*").any()
    return (
        "" if inside or (unit[0].isalpha() and unit != expected and has_unit.mean() <= 0.5) else unit
    ), has_unit


def are_addresses(values: pa.Array) -> bool:
    """Whether these are IP addresses, whose dots may pass for thousands marks."""
    byte, group = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)", r"[\da-f]{1,4}"
    pattern = rf"(?:{byte}\.){{3}}{byte}|(?:{group}:){{7}}{group}|(?:{group}:){{1,6}}(?::{group}){{1,6}}|::1"
    return bool(re.fullmatch(pattern, values[0].as_py()) and matching(values, pattern).mean() > 0.9)


def looks_like_ids(values: pa.Array) -> bool:
    """Whether these digits would lose something as numbers: leading zeros, or their last digits."""
    digits = pc.ascii_ltrim(values, "-")
    if not _are_digits(digits).all():
        return len(values[0].as_py()) > 18 and bool(matching(values, r"\d{17,}(?:\.0+)?").all())
    lengths = pc.binary_length(digits).to_numpy()
    padded = pc.starts_with(values, "0").to_numpy(zero_copy_only=False) & (lengths > 1)
    if not padded.any():
        return bool(lengths.max() > 15)
    if lengths.max() > 2:
        return True
    # Months and marks are often padded to two digits.
    return len(pc.unique(values.cast(pa.int64()))) < len(values)
