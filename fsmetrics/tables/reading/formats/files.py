"""A file's bytes, unpacked if need be, the format that they show, and their text."""

import codecs
import gzip
import io
import logging
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from bs4 import UnicodeDammit

from fsmetrics.errors import InputError, listed
from fsmetrics.tables.reading.limits import MEGABYTE, check_expanded_size, check_file_size, check_text_size

_FORMATS = {
    rb"\x1f\x8b": "gzip",
    rb"PK\x03\x04|PK\x05\x06": "zip",
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"\$FL[23]@": "spss",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": "stata",
}
_UNREADABLE = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "an archive other than gzip or zip",
    rb"SQLite format 3": "a SQLite database",
    rb"RD[XA][23]\n|X\n\0\0": "R data",
    rb"\{\\rtf": "a rich-text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml|table[ >])": "a web page or XML",
    rb'(\xef\xbb\xbf)?\s*(\[\s*[\[{]|\{\s*")': "JSON",
}
SAVE_AS = "Save the table as CSV, Excel (.xlsx), Parquet, ARFF, SPSS (.sav) or Stata (.dta)."


@dataclass(frozen=True)
class FileBytes:
    """Bytes that can be read several times. The format is text, workbook, parquet, spss or stata."""

    open: Callable[[], IO[bytes]]
    format: str


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Blame the file for whatever a library raises on it; each has many error types for damage."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except BaseException:  # A Rust panic is no Exception.
        raise InputError(
            f"The file looks like {what}, but it is damaged, cut short or protected by a password. "
            "Save or download it again."
        ) from None


def open_file(path: Path) -> FileBytes:
    if path.is_dir():
        raise InputError(f"'{path}' is a folder. Name a file in it.")
    if not path.exists():
        raise InputError(f"There is no file at '{path}'. Check the name and the folder.")
    if not path.is_file():
        raise InputError(f"'{path}' is a pipe or a device. Save the table to a file first.")
    check_file_size(path.stat().st_size)
    file = _recognised(lambda: path.open("rb"))
    if file.format == "gzip":
        with parsing("a gzip archive"):
            file = _unpacked(lambda: cast(IO[bytes], gzip.open(path)))  # noqa: SIM115
    elif file.format == "zip":
        with parsing("a zip archive"):
            file = _unpacked(lambda: _only_member(path))
    return file


def _recognised(opener: Callable[[], IO[bytes]]) -> FileBytes:
    with opener() as stream:
        start = stream.read(1024)
    for signature, what in _UNREADABLE.items():
        if re.match(signature, start):
            raise InputError(f"The file is {what}, which can't be read as a table. {SAVE_AS}")
    found = next((name for signature, name in _FORMATS.items() if re.match(signature, start)), "text")
    if found == "zip" and _is_workbook(opener):
        found = "workbook"
    return FileBytes(opener, found)


def _is_workbook(opener: Callable[[], IO[bytes]]) -> bool:
    with parsing("a workbook or a zip archive"), opener() as stream, zipfile.ZipFile(stream) as archive:
        # zipfile never yields more than a member's stated size.
        check_expanded_size(sum(member.file_size for member in archive.infolist()))
        names = {name.lower() for name in archive.namelist()}
    if names & {"xl/workbook.bin", "word/document.xml", "ppt/presentation.xml", "index/document.iwa"}:
        raise InputError(f"The file is an office document of a kind that can't be read. {SAVE_AS}")
    return bool(names & {"xl/workbook.xml", "content.xml"})


def _only_member(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|__MACOSX/|\.DS_Store$", name)]
        if len(names) != 1:
            held = listed(names) or "no file"
            raise InputError(f"The zip archive holds {held}. Unpack it and choose one table.")
        return archive.open(names[0])


def _unpacked(opener: Callable[[], IO[bytes]]) -> FileBytes:
    size = 0
    with opener() as stream:
        while chunk := stream.read(MEGABYTE):
            size += len(chunk)
            check_expanded_size(size)
    file = _recognised(opener)
    if file.format in ("gzip", "zip"):
        raise InputError("The file is an archive inside an archive. Unpack it first.")
    if file.format == "text":
        return file
    with opener() as stream:  # Binary formats jump about, which is slow in a compressed stream.
        content = stream.read()
    return FileBytes(lambda: io.BytesIO(content), file.format)


logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # The error below says it better.


def decode(file: FileBytes, encoding: str | None, notes: list[str]) -> str:
    encodings = [codecs.lookup(encoding).name] if encoding else ["utf-8", "windows-1252"]
    with file.open() as stream:
        check_text_size(stream)
        stream.seek(0)
        decoded = UnicodeDammit(stream.read(), user_encodings=encodings)
    text, used = decoded.unicode_markup or "", decoded.original_encoding
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"Line {line:,} holds binary data, not text. {SAVE_AS} "
            "If it is UTF-16 text, set the encoding to utf-16-le or utf-16-be."
        )
    as_asked = used in (*encodings, decoded.detector.sniffed_encoding)
    if text and (decoded.contains_replacement_characters or not as_asked):
        raise InputError(
            f"The file is not valid {encodings[0].upper()} text. Set the encoding (for example "
            "windows-1250, windows-1251, gbk or shift_jis), or save it as UTF-8."
        )
    if used == "windows-1252":
        notes.append(
            "The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set the encoding."
        )
    return text
