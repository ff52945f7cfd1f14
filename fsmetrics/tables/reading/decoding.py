"""A text file's bytes become text, once they are known to be within the limits."""

import codecs
import logging

from bs4 import UnicodeDammit

from fsmetrics.errors import InputError
from fsmetrics.tables.reading.formats import SAVE_AS, FileBytes
from fsmetrics.tables.reading.limits import check_text_size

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
