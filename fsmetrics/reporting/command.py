"""The command that repeats a run."""

import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace

from fsmetrics.recipe.flags import to_flags
from fsmetrics.results.run import Run
from fsmetrics.tables.examples import find_example
from fsmetrics.tables.sources import DATA_FRAME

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


def repeat_command(run: Run) -> str:
    """Every study setting is spelled out, so that a changed default can't change the run."""
    recipe, roles, file = run.recipe, run.recipe.roles, run.recipe.source.name
    if example := find_example(file):  # its own roles would fill in whatever is left unsaid
        kept = tuple(name for name in example.roles.exclude if name not in roles.exclude)
        student = roles.student or ("" if example.roles.student else None)
        roles = replace(roles, include=roles.include + kept, student=student)
    words = [
        "fsmetrics",
        "run",
        "FILE" if file == DATA_FRAME.name else f"./{file}" if file.startswith("-") else file,
    ]
    words += [*to_flags(roles), *to_flags(recipe.settings), *to_flags(recipe.source.reading)]
    if recipe.discovery is not None:
        words += [
            "--discover",
            *(word for source in recipe.gradebooks for word in ("--outcomes", source.name)),
        ]
        words += [word for source in recipe.lookups for word in ("--lookup", source.name)]
        words += to_flags(recipe.discovery, with_defaults=False)
    command = command_line([*words, "--out", "results"])
    if own := run.own_objects:
        reason = f"This run used Python objects ({', '.join(own)}), so only compare_metrics can repeat it."
        return "\n".join(f"# {line.removeprefix('# ')}" for line in f"{reason}\n{command}".splitlines())
    return command
