"""Write a command so that it can be pasted into a POSIX shell, PowerShell or Windows' command prompt."""

import re
import shlex
import sys
from collections.abc import Sequence

_BARE = re.compile(r"(?!-[^-\d]*\.)[\w./:=+-]+(,[\w./:=+-]+)*", re.ASCII)
_LIVE_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!“”„\x00-\x1f]|%[^%]+%')


def command_line(words: Sequence[str]) -> str:
    """The same for every shell if it can be. If not, it is for this system's."""
    words = _without_empty_words(words)
    if not any(map(_LIVE_IN_DOUBLE_QUOTES.search, words)):
        return " ".join(word if _BARE.fullmatch(word) else f'"{word}"' for word in words)
    if sys.platform == "win32":
        return "# For PowerShell 7.3 or later\n" + " ".join(map(_for_powershell, words))
    return shlex.join(words)


def _without_empty_words(words: Sequence[str]) -> list[str]:
    """Windows PowerShell drops an empty argument, so `--flag ""` becomes `--flag=`."""
    kept: list[str] = []
    for word in words:
        if word:
            kept.append(word)
        else:
            kept[-1] += "="
    return kept


def _for_powershell(word: str) -> str:
    return word if _BARE.fullmatch(word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
