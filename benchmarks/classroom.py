"""A bounded load test: 30 visitors of one classroom server on loopback start runs and poll at once.

    python -m benchmarks.classroom

Each visitor speaks Streamlit's own protocol, as a browser does; 30 browsers would measure Chromium instead.
Each has a different table of the size of `math`, 395 rows and 43 features, so no run is shared.
Tables are put in their workspaces directly, not over HTTP.
"""

import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.options import Roles
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from tests.browser.driving import Server

VISITORS = 30
LONGEST_SECONDS = 600
MARK = re.compile(rb"visitor(\d+)x")


class Session:
    """One tab. It keeps what a browser would: the address, the page, and the fragment to poll."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.query, self.page = socket, "", ""
        self.poll: tuple[str, float] | None = None
        self.first_chart: float | None = None
        self.buttons: dict[str, str] = {}
        self.received, self.seconds = b"", {"page": [], "poll": []}

    async def update(self, page: str | None = None, press: str | None = None, fragment: str = "") -> bytes:
        message = BackMsg()
        state = message.rerun_script
        state.query_string, state.fragment_id, state.is_auto_rerun = self.query, fragment, bool(fragment)
        state.page_name, state.page_script_hash = (page, "") if page is not None else ("", self.page)
        if press:
            state.widget_states.widgets.add(id=self.buttons[press], trigger_value=True)
        began, shown = time.monotonic(), b""
        await self.socket.send(message.SerializeToString())
        while True:
            raw = await self.socket.recv()
            shown += raw
            reply = ForwardMsg.FromString(raw)
            self._note(reply)
            if (
                reply.HasField("script_finished")
                and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            ):
                break
        self.seconds[
            "poll" if reply.script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY else "page"
        ].append(time.monotonic() - began)
        self.received += shown
        return shown

    def _note(self, reply: ForwardMsg) -> None:
        if reply.HasField("navigation"):  # the whole page runs, and asks for polls afresh
            self.poll = None
            self.page = reply.navigation.page_script_hash
        elif reply.HasField("page_info_changed"):
            self.query = reply.page_info_changed.query_string
        elif reply.HasField("auto_rerun"):
            self.poll = reply.auto_rerun.fragment_id, reply.auto_rerun.interval
        elif reply.delta.new_element.HasField("plotly_chart"):
            self.first_chart = self.first_chart or time.monotonic()
        elif reply.delta.new_element.HasField("button"):
            self.buttons[reply.delta.new_element.button.label] = reply.delta.new_element.button.id


async def visit(server: Server, number: int, together: asyncio.Barrier) -> tuple[Session, bool]:
    await asyncio.sleep(number / 2)  # a class takes a moment to arrive
    async with connect(
        f"ws://127.0.0.1:{server.port}/_stcore/stream", max_size=None, proxy=None, ping_interval=None
    ) as socket:
        session = Session(socket)
        await session.update("runs")
        workspace = Workspace.of_token(parse_qs(session.query)["workspace"][0])
        mark = f"visitor{number}x"
        table = simulate(
            SimulatedClass(students=395, features=43, base_rate=0.41, yes_no=0.6, seed=number)
        ).rename(columns={"label": mark})
        source = workspace.save_upload(f"{mark}.csv", csv_bytes(table)).source
        STUDY_DRAFT.save(workspace, Recipe(source, Roles(mark, "student")))
        await session.update("run")
        await together.wait()
        session.first_chart, started = None, time.monotonic()
        shown = await session.update(press="Start")
        session.seconds["start"] = session.seconds["page"][-1:]
        while session.poll:
            await asyncio.sleep(session.poll[1])
            shown = await session.update(fragment=session.poll[0])
        session.seconds["chart"] = [(session.first_chart or time.monotonic()) - started]
        finished = b"What matters most" in shown
        for page in ("ranks", "predicted-rate", "runs"):
            await asyncio.sleep(1 + number % 4)
            await session.update(page)
    return session, finished


async def load(server: Server, visitors: int) -> list[tuple[Session, bool]]:
    together = asyncio.Barrier(visitors)
    async with asyncio.timeout(LONGEST_SECONDS):
        return await asyncio.gather(*(visit(server, number, together) for number in range(visitors)))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FSMETRICS_HOME"] = f"{folder}/home"
        with Server(Path(folder, "home"), "--classroom") as server:
            alone = asyncio.run(load(server, 1))[0][0]  # also warms the server and the kernels
            began = time.monotonic()
            visits = asyncio.run(load(server, VISITORS))
            elapsed = time.monotonic() - began
    leaks = sum(
        set(MARK.findall(session.received)) != {b"%d" % number} for number, (session, _) in enumerate(visits)
    )
    finished = sum(done for _, done in visits)
    print(
        f"{finished} of {VISITORS} runs finished, in {elapsed:.0f} s. {leaks} visitors saw data other than their own.\n"
    )
    print(
        "| Updates | Count | Median | 95th percentile | Under a second | Median for one visitor alone |\n|---"
        + "|--:" * 5
        + "|"
    )
    groups = {"Polls": "poll", "Whole pages": "page", "Of those, Start": "start"}
    for title, kind in groups.items():
        seconds = np.array([s for session, _ in visits for s in session.seconds[kind]])
        own = alone.seconds[kind]
        single = f"{np.median(own):.2f} s" if own else "None"
        print(
            f"| {title} | {len(seconds):,} | {np.median(seconds):.2f} s | "
            f"{np.quantile(seconds, 0.95):.2f} s | {(seconds < 1).mean():.1%} | {single} |"
        )
    charts = [session.seconds["chart"][0] for session, _ in visits]
    print(
        f"\nFirst charts came after {np.median(charts):.0f} s at the median, and {max(charts):.0f} s at the latest."
    )
    sys.exit(finished < VISITORS or leaks > 0)


if __name__ == "__main__":
    main()
