"""The package as users install it, away from the checkout."""

import shutil
import site
import subprocess
import sys
import sysconfig
import zipfile

import psutil
import pytest
from playwright.sync_api import expect

from fsmetrics import paths
from tests.browser.driving import Server


def call(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, with private files lying where users leave them."""
    folder = tmp_path_factory.mktemp("repository")
    for name in call(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=paths.ROOT
    ).splitlines():
        if (paths.ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(paths.ROOT / name, folder / name)
    for private in ("data/private.csv", "cache/private.csv"):
        (folder / private).write_text("student\n")
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot"],
    ):
        call("git", *step, cwd=folder)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_command_and_the_dashboard_work_once_installed(repository, tmp_path, home, visit, way):
    pip, target = [sys.executable, "-m", "pip"], f"git+{repository.as_uri()}"
    if way == "wheel":
        call(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, repository)
        target = next(tmp_path.glob("*.whl"))
        with zipfile.ZipFile(target) as wheel:
            assert not [name for name in wheel.namelist() if "private" in name]
    prefix = tmp_path / "environment"
    call(sys.executable, "-m", "venv", "--without-pip", prefix)
    places = sysconfig.get_paths("venv", {"base": prefix, "platbase": prefix})
    # The dependencies are borrowed. A path file's folders don't have their own path files read, so the checkout is not.
    (prefix / places["purelib"] / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python, command = prefix / places["scripts"] / "python", prefix / places["scripts"] / "fsmetrics"
    call(
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--ignore-installed",
        target,
        cwd=tmp_path,
    )
    assert call(python, "-c", "import fsmetrics; print(fsmetrics.__file__)", cwd=tmp_path).startswith(
        str(prefix)
    )

    flags = ["--classifiers", "nb", "--metrics", "auc,f1", "--repeats", 1]
    assert "856 rows" in call(
        command, "run", "example:econmath", *flags, "--out", "out", "--jobs", 1, cwd=tmp_path
    )
    assert (tmp_path / "out" / "report.html").is_file()
    if way == "git":  # it installs the same files as the wheel
        return
    with Server(home, command=[command, "app", "--no-browser", "--port"]) as server:
        user = visit(server, "ranks").press("How to read this")
        expect(user.page.get_by_text("the best, to 1").first).to_be_visible()
        user.go("Start").main.locator(".main-svg").first.wait_for()
        assert listening_addresses(server) == {"127.0.0.1"}


def test_streamlit_run_works_in_a_checkout(home, visit):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"]
    with Server(home, command=command, cwd=paths.ROOT) as server:
        visit(server, "calibration").sees("lowest calibration error")
        assert listening_addresses(server) == {"127.0.0.1"}


def listening_addresses(server):
    connections = psutil.Process(server.process.pid).net_connections()
    return {connection.laddr.ip for connection in connections if connection.status == psutil.CONN_LISTEN}
