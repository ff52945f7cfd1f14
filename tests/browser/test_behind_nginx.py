"""A class behind a real nginx on loopback, set up by the recipe in docs/teaching.md."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from fsmetrics import paths
from tests.browser.driving import Server, Visitor
from tests.conftest import skip_outside_ci
from tests.samples import small_class

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
SIGN_IN = {"username": "student", "password": "made-up"}


def recipe(folder, port, server):
    """Only its addresses and paths are changed."""
    manual = (paths.ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    text = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8501": f"127.0.0.1:{server.port}",
        "/etc/ssl/": f"{folder}/",
        "/etc/nginx/": f"{folder}/",
    }.items():
        assert theirs in text
        text = text.replace(theirs, ours)
    return text


def openssl(*words):
    return subprocess.run(["openssl", *map(str, words)], check=True, capture_output=True, text=True).stdout


@contextmanager
def proxy_to(server, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    names = ["-subj", "/CN=class", "-addext", "subjectAltName=IP:127.0.0.1"]
    files = ["-keyout", folder / "metrics.key", "-out", folder / "metrics.crt"]
    openssl("req", "-x509", "-newkey", "rsa:2048", "-nodes", *names, *files)
    (folder / "class.htpasswd").write_text(f"student:{openssl('passwd', '-apr1', SIGN_IN['password'])}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    # Like a distribution's own file, this logs every request unless the recipe says otherwise.
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/nginx.pid; error_log {folder}/error.log; events {{}}\n"
        f"http {{ access_log {folder}/access.log; {scratch}\n{recipe(folder, port, server)} }}"
    )
    process = subprocess.Popen([NGINX, "-e", folder / "error.log", "-c", folder / "nginx.conf"])
    try:
        while not (folder / "nginx.pid").exists():
            assert process.poll() is None, (folder / "error.log").read_text()
            time.sleep(0.05)
        yield f"https://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def test_a_student_signs_in_on_a_phone_uploads_a_table_and_gets_a_result(home, browser, tmp_path):
    if not NGINX or not shutil.which("openssl"):
        skip_outside_ci("nginx or openssl is not installed")
    table = tmp_path / "class.csv"
    small_class().assign(essay=[f"essay {n} " * 1500 for n in range(120)]).to_csv(table, index=False)
    assert table.stat().st_size > 2**20  # nginx's own limit
    with Server(home, "--classroom") as server, proxy_to(server, tmp_path) as url:
        tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=tmp_path / "metrics.crt"))
        stranger = urllib.request.build_opener(urllib.request.ProxyHandler({}), tls)
        with pytest.raises(urllib.error.HTTPError, match="401"):
            stranger.open(url)

        student = Visitor(browser, url, width=390, http_credentials=SIGN_IN, ignore_https_errors=True)
        student.open("runs").sees("You have a new, empty workspace").go("Data").sees("Bookmark it")
        expect(student.page.get_by_test_id("stSidebar").get_by_role("link").first).not_to_be_in_viewport()
        student.upload("Upload a table", table).sees("Base rate")
        student.press("Choose what to run").press("Logistic regression").press("Start").finishes().sees(
            "120 rows"
        )
        assert student.go("Predicted rate").download("CSV").startswith(b"metric,")
        key, address = student.parameter("workspace"), student.page.url
        student.open(address).sees("120 rows")
        assert student.outside_requests == []
        student.context.close()

        # A bookmark that is opened with a mistyped name makes nginx complain, and quote the address.
        with pytest.raises(urllib.error.HTTPError, match="401"):
            stranger.open(urllib.request.Request(address, headers={"Authorization": "Basic bm86b25l"}))
    assert not [log.name for log in tmp_path.glob("*.log") if key in log.read_text()]
