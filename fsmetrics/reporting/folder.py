"""Write a command's output, so that a folder never holds the files of two studies, whatever goes wrong."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import product
from pathlib import Path
from typing import TypeAlias

import msgspec
from filelock import FileLock

from fsmetrics import paths
from fsmetrics.errors import InputError
from fsmetrics.files import (
    Content,
    blaming,
    json_bytes,
    move,
    private_folder,
    scratch_folder,
    write_new,
    write_whole,
)
from fsmetrics.records import Format
from fsmetrics.storage.damage import bytes_left, file_digest, has_digest

CONTENTS_FILE = ".fsmetrics.json"
Outputs: TypeAlias = dict[str, dict[str, str | None]]
"""For each kind of output in a folder: its files, and their digests where known."""


class _Contents(msgspec.Struct):
    outputs: Outputs


_CONTENTS = Format("output", "list of output", _Contents)
_COSTLY = ("study", "batch")
"""Only output of the same kind replaces these."""
_STUDY_TABLES = ("summary", "scores", "predictions", "models", "paths", "inner_folds")
# Without a list, an output is known by a word in its last file.
_UNLISTED = {
    "study": (
        b'"fsmetrics-run"',
        [
            *(f"{name}.csv" for name in _STUDY_TABLES),
            "summary.tex",
            "ranks.tex",
            "scores.tex",
            "report.html",
            "run.zip",
            "run.json",
        ],
    ),
    "discovery": (b'"fsmetrics-features"', ["features.csv", "table.csv", "definitions.json"]),
    "comparison": (
        b'"friedman_p"',
        ["summary.csv", "summary.tex", "datasets.csv", "report.html", "compare.json"],
    ),
}


_ALWAYS_WRITTEN = {kind: names for kind, (_, names) in _UNLISTED.items()} | {
    "check": ["scores.csv", "drift.csv", "unscored.csv", "report.html"],
    "card": ["features.csv", "features.tex"],
    "batch": [*_UNLISTED["comparison"][1], "batch.csv"],
}
_ALWAYS_WRITTEN["study"] = [
    *_ALWAYS_WRITTEN["study"],
    "leaderboard.csv",
    "sizes.csv",
    "effects.csv",
    "verdict.json",
    "recipe.toml",
]


def check_writable(folder: Path, kind: str | None = None, inputs: Iterable[Path | None] = ()) -> None:
    """Called before the work, so that a wrong path wastes none, and output of this kind can destroy nothing."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder):
            pass
    except OSError as error:
        raise InputError(
            f"Can't write to the folder '{folder}': {error.strerror}. Choose another place."
        ) from error
    if kind is not None:
        names = _ALWAYS_WRITTEN[kind]
        _check_no_input(
            [folder / name for name in (*names, *_kept_and_stale(folder, kind, names)[1])], inputs
        )
        _check_all_ours(folder, names)


def check_writable_file(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    _check_no_folder(path)
    _check_no_input([path], inputs)
    check_writable(path.parent)


def _check_no_input(outputs: Sequence[Path], inputs: Iterable[Path | None]) -> None:
    """By the file and not its name, so that a link or another spelling of the path counts too."""
    for source, output in product(filter(None, inputs), outputs):
        if output.exists() and source.exists() and output.samefile(source):
            raise InputError(
                f"'{output}' is an input of this command, and the output would replace it. Choose another place."
            )


def _check_all_ours(folder: Path, names: Iterable[str]) -> None:
    known = _listed(folder)
    for name in (name for name in names if (folder / name).is_file()):
        if name not in known or not _is_ours(folder, name, known[name]):
            whose = (
                "has been changed since fsmetrics wrote it"
                if name in known
                else "was not written by fsmetrics"
            )
            raise InputError(
                f"'{folder / name}' {whose}, and the output would replace it. Move it, or choose another folder."
            )


def write_file(path: Path, content: Content) -> None:
    check_writable_file(path)
    write_whole(path, content)


def write_files(
    folder: Path, files: Mapping[str, Content], kind: str = "study", inner: Iterable[str] = ()
) -> None:
    """These replace the folder's earlier output of this kind, and any other that has a file of the same name.

    A name may hold '/'. A file that we didn't write, or that the user has changed, is never replaced.
    `inner` names folders that already hold outputs of their own. They become part of this one, and go when it does.
    """
    check_writable(folder)
    with scratch_folder(folder) as scratch:
        new, digests = scratch / "new", dict[str, str | None]()
        for name, content in files.items():
            _check_no_folder(folder / name)
            with blaming(folder / name):
                private_folder((new / name).parent)
                write_new(new / name, content)
            digests[name] = file_digest(new / name)
        with _one_at_a_time():
            adopted = {
                f"{name}/{file}": digest for name in inner for file, digest in _listed(folder / name).items()
            }
            kept, stale = _kept_and_stale(folder, kind, files)
            _check_all_ours(folder, files)
            stale, digests = [name for name in stale if name not in adopted], digests | adopted
            with blaming(folder / CONTENTS_FILE):
                write_new(new / CONTENTS_FILE, json_bytes(_CONTENTS.write(_Contents(kept | {kind: digests}))))
            # The list leaves last and comes first, so that after a kill it covers whatever is there.
            leaving = list(
                dict.fromkeys([*(name for name in files if name not in stale), *stale, CONTENTS_FILE])
            )
            _swap(folder, leaving, scratch / "old", [CONTENTS_FILE, *files], new)


def _check_no_folder(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"'{path}' is a folder. Give the name of a file to write, or move that folder.")


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    with ExitStack() as held:
        with suppress(OSError):  # a full or forbidden home must not keep results from their folder
            held.enter_context(FileLock(private_folder(paths.home()) / "output.lock", mode=0o600))
        yield


def _kept_and_stale(folder: Path, kind: str, files: Collection[str]) -> tuple[Outputs, list[str]]:
    kept, stale = {}, []
    for other, digests in _outputs_in(folder).items():
        if other != kind and not digests.keys() & set(files):
            kept[other] = digests
        elif other != kind and other in _COSTLY and any((folder / name).exists() for name in digests):
            raise InputError(
                f"The folder '{folder}' holds a {other}, which this would spoil. Choose another folder."
            )
        else:
            stale += [
                name for name, digest in digests.items() if name in files or _is_ours(folder, name, digest)
            ]
    return kept, stale


def _outputs_in(folder: Path) -> Outputs:
    with suppress(OSError, ValueError):
        return _CONTENTS.read(json.loads((folder / CONTENTS_FILE).read_bytes())).outputs
    return {
        kind: dict.fromkeys(names)
        for kind, (word, names) in _UNLISTED.items()
        if word in bytes_left(folder / names[-1])
    }


def _listed(folder: Path) -> dict[str, str | None]:
    return {name: digest for files in _outputs_in(folder).values() for name, digest in files.items()} | {
        CONTENTS_FILE: None
    }


def _is_ours(folder: Path, name: str, digest: str | None) -> bool:
    path = folder / name
    is_inside = ".." not in Path(name).parts and not Path(name).anchor
    return is_inside and path.is_file() and (digest is None or has_digest(path, digest))


def _swap(folder: Path, leaving: list[str], old: Path, coming: list[str], new: Path) -> None:
    """All the old files go before any new one comes. If one can't move, the rest move back."""
    moves = [(name, folder, old) for name in leaving if (folder / name).exists()]
    moves += [(name, new, folder) for name in coming]
    try:
        with ExitStack() as undo:
            for name, source, target in moves:
                with blaming(folder / name):
                    (target / name).parent.mkdir(parents=True, exist_ok=True)
                    move(source / name, target / name)
                undo.callback(move, target / name, source / name)
            undo.pop_all()
    finally:
        for emptied in sorted(
            {parent for name in leaving for parent in Path(name).parents[:-1]}, reverse=True
        ):
            with suppress(OSError):
                (folder / emptied).rmdir()
