"""Runs the main workflow page by page on ocrd_network, on loopback, and compares the totals with a local run.

One of the two recognition workers is killed in the middle of a job. Needs rabbitmq-server and mongod.
"""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import psutil
import requests
from register_tools import TOOL_LIST, register

from ocrd_eval import read_page

SAMPLE = Path(__file__).parents[1] / "tests" / "assets" / "book"
WORKFLOW = [
    "eval-segment -I OCR-D-IMG -O SEG",
    "eval-recognize -I SEG -O OCR",
    "eval-normalize -I OCR -O OCR-NORM -P profile ocrd-level2",
    "eval-evaluate -I OCR-D-GT-PAGE,OCR-NORM -O EVAL -P profile ocrd-level2",
    "eval-export -I OCR-NORM -O FULLTEXT -P format alto",
]
WORKERS = ["recognize", "recognize", "segment", "normalize", "evaluate", "export", "report"]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(what: str, ready: Callable[[], object], pause: float = 0.5) -> None:
    deadline = time.monotonic() + 600
    while not ready():
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}")
        time.sleep(pause)


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Network:
    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self.folder, self.stack = folder, stack
        self.queue, self.database, self.port = free_port(), free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        os.environ.update(
            OCRD_NETWORK_SOCKETS_ROOT_DIR=str(folder / "s"), OCRD_NETWORK_LOGS_ROOT_DIR=str(folder / "logs")
        )

    def start(self, *command: object, **variables: str) -> subprocess.Popen[bytes]:
        with (self.folder / f"{Path(str(command[0])).name}.log").open("ab") as log:
            options = {"stdout": log, "stderr": log, "cwd": self.folder, "env": os.environ | variables}
            process = subprocess.Popen([*map(str, command)], start_new_session=True, **options)
        self.stack.callback(kill, process)
        return process

    def start_queue(self) -> None:
        settings = f"listeners.tcp.1 = 127.0.0.1:{self.queue}\ndistribution.listener.interface = 127.0.0.1\n"
        (self.folder / "rabbitmq.conf").write_text(settings)
        (self.folder / "plugins").write_text("[].")
        erlang = {"ERL_EPMD_ADDRESS": "127.0.0.1", "ERL_EPMD_PORT": str(free_port()), "HOME": str(self.folder)}
        self.start("epmd", **erlang)
        self.start(
            shutil.which("rabbitmq-server", path=f"/usr/lib/rabbitmq/bin:{os.environ['PATH']}") or "rabbitmq-server",
            RABBITMQ_CONFIG_FILE=str(self.folder / "rabbitmq.conf"),
            RABBITMQ_ENABLED_PLUGINS_FILE=str(self.folder / "plugins"),
            RABBITMQ_MNESIA_BASE=str(self.folder / "queue"),
            RABBITMQ_LOG_BASE=str(self.folder),
            RABBITMQ_NODENAME="ocrd@localhost",
            RABBITMQ_DIST_PORT=str(free_port()),
            RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS="-kernel inet_dist_use_interface {127,0,0,1}",
            **erlang,
        )
        wait_for("RabbitMQ", lambda: listening(self.queue))

    def start_database(self) -> None:
        (self.folder / "db").mkdir()
        self.start("mongod", "--dbpath", "db", "--bind_ip", "127.0.0.1", "--port", self.database, "--nounixsocket")
        wait_for("MongoDB", lambda: listening(self.database))

    def start_server(self) -> None:
        running = {"address": "127.0.0.1", "skip_deployment": True}
        queue = running | {"port": self.queue, "credentials": {"username": "guest", "password": "guest"}}
        settings = {"process_queue": queue, "database": running | {"port": self.database}}
        (self.folder / "server.yml").write_text(json.dumps(settings | {"hosts": [], "use_tcp_mets": True}))
        self.start("ocrd", "network", "processing-server", "server.yml", "--address", f"127.0.0.1:{self.port}")
        wait_for("the processing server", lambda: listening(self.port))

    def start_worker(self, name: str) -> subprocess.Popen[bytes]:
        queue, database = f"amqp://guest:guest@127.0.0.1:{self.queue}/", f"mongodb://127.0.0.1:{self.database}"
        worker = self.start(f"ocrd-eval-{name}", "worker", "--queue", queue, "--database", database)
        logs = self.folder / "logs"
        wait_for(name, lambda: any("Starting consuming" in log.read_text() for log in logs.rglob(f"*{worker.pid}*")))
        return worker

    def run(self, mets: Path, steps: list[str], page_wise: bool) -> None:
        """Core waits only two seconds for a workspace's METS server, so that one fault is tried again."""
        for _ in range(4):
            late_servers = self._late_servers()
            query, workflow = {"mets_path": str(mets), "page_wise": page_wise}, {"workflow": "\n".join(steps)}
            reply = requests.post(f"{self.url}/workflow/run", params=query, files=workflow, timeout=600)
            reply.raise_for_status()
            states = partial(self._states, reply.json()["job_id"])
            wait_for("a workflow", lambda states=states: states() <= {"SUCCESS", "FAILED", "CANCELLED"})
            if states() == {"SUCCESS"}:
                return
            if self._late_servers() == late_servers:
                break
        sys.exit(f"A workflow failed; the logs are in {self.folder}")

    def _states(self, job: str) -> set[str]:
        by_tool = requests.get(f"{self.url}/workflow/job/{job}", timeout=600).json()
        return {state for tool, counts in by_tool.items() if tool.startswith("ocrd-") for state in counts}

    def _late_servers(self) -> int:
        return sum(log.read_text().count("mets server is not running") for log in self.folder.rglob("*.log"))


def kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def at_work(worker: subprocess.Popen[bytes]) -> bool:
    """A processor has a child process exactly while it works on pages."""
    return any(path.read_text() for path in Path(f"/proc/{worker.pid}/task").glob("*/children"))


def stop_mets_servers(folder: Path) -> None:
    """The processing server starts them in sessions of their own."""
    for process in psutil.process_iter(["cmdline"]):
        if any(argument.startswith(f"{folder}/s/") for argument in process.info["cmdline"] or ()):
            process.kill()


def totals(report: Path) -> list[object]:
    return [(system["total"], system["pages"]) for system in json.loads(report.read_bytes())["systems"]]


def full_text(workspace: Path) -> list[str]:
    return [read_page(path).text for path in sorted(workspace.glob("FULLTEXT/*.xml"))]


def check(books: list[Path], folder: Path, stack: ExitStack) -> None:
    network = Network(folder, stack)
    stack.callback(stop_mets_servers, folder)
    network.start_queue()
    network.start_database()
    stack.callback(TOOL_LIST.write_bytes, TOOL_LIST.read_bytes())
    register()
    network.start_server()
    victim, *_ = map(network.start_worker, WORKERS)
    copies = [shutil.copytree(book, folder / f"book{number}") for number, book in enumerate(books, 1)]

    with ThreadPoolExecutor(1) as client:
        runs = client.map(lambda copy: network.run(copy / "mets.xml", WORKFLOW, page_wise=True), copies)
        wait_for("a page in work", lambda: at_work(victim), pause=0.005)
        kill(victim)
        list(runs)
    for book, copy in zip(books, copies, strict=True):
        network.run(copy / "mets.xml", ["eval-report -I EVAL -O REPORT"], page_wise=False)
        local = shutil.copytree(book, copy.with_suffix(".local"))
        for step in WORKFLOW:
            subprocess.run(shlex.split(f"ocrd-{step} --log-level ERROR"), cwd=local, check=True)
        if totals(copy / "REPORT" / "report.json") != totals(local / "EVAL" / "report.json"):
            sys.exit(f"{copy} and {local} have different totals")
        if not full_text(local) or full_text(copy) != full_text(local):
            sys.exit(f"{copy} and {local} have different ALTO")
        print(f"{book.name}: the network gives the totals and the ALTO text of a local run")


if __name__ == "__main__":
    scratch = Path(tempfile.mkdtemp(prefix="ocrd-net-"))
    with ExitStack() as services:
        check([Path(name) for name in sys.argv[1:]] or [SAMPLE] * 3, scratch, services)
    shutil.rmtree(scratch)
