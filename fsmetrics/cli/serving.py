"""`fsmetrics app`."""

import os
from typing import Annotated

from typer import Option

from fsmetrics import paths
from fsmetrics.cli.options import ComputingFlags
from fsmetrics.cli.terminal import tell


def app(
    *,
    port: Annotated[int | None, Option(min=1, max=65535, help="Default: 8501, or the next free one.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    no_browser: Annotated[bool, Option("--no-browser", help="Don't open a browser.")] = False,
    classroom: Annotated[bool, Option("--classroom", help="Give each visitor a private workspace.")] = False,
    computing: ComputingFlags,
) -> None:
    """Open the dashboard."""
    from fsmetrics.service.server_settings import ServerSettings, is_loopback

    os.environ.update(ServerSettings(classroom, computing.jobs, computing.scheduler).to_environment())
    classroom = ServerSettings.from_environment().classroom
    flags = streamlit_flags(port, host, no_browser, classroom)
    if not is_loopback(host) and not classroom:
        tell(
            "Warning: anyone who can reach this address can see all your data and runs. Consider --classroom."
        )
    from streamlit.web.cli import main  # slow to import, and no other command needs it

    main(["run", str(paths.ROOT / "app.py"), *flags], prog_name="streamlit")


def streamlit_flags(port: int | None, host: str, no_browser: bool, classroom: bool) -> list[str]:
    """The rest is in `.streamlit/config.toml`, which Streamlit finds beside `app.py`."""
    options: dict[str, object] = {
        "server.address": host,
        "server.port": port,
        "server.headless": no_browser or None,
    }
    if host in ("0.0.0.0", "::"):
        options["browser.serverAddress"] = "localhost"  # or Streamlit asks an outside service for our address
    if classroom:
        from fsmetrics.service.server_settings import Limits

        options["server.maxUploadSize"] = Limits.upload_megabytes
    return [f"--{name}={value}" for name, value in options.items() if value is not None]
