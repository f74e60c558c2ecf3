"""The web server of `review`. Requests name books and pages, never files."""

from __future__ import annotations

import logging
import secrets
import socket
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import msgspec
from flask import Flask, Response, abort, render_template, request, send_from_directory
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from ocrd_eval.errors import InputError, describe
from ocrd_eval.files import digest
from ocrd_eval.report.html_file import TEMPLATES
from ocrd_eval.report.scans import Scan, longest_side
from ocrd_eval.review.proofreading import LineEdit, page_state, save_line
from ocrd_eval.review.ranking import Ranking
from ocrd_eval.review.shelf import OpenBook, Shelf
from ocrd_eval.workspace.mets_file import Revision, revision_of

if TYPE_CHECKING:
    from ocrd_eval.review.acceptance import AcceptanceTest

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8100, 8700)
LARGEST_REQUEST = 2**20
SCAN_SIDE, LINE_HEIGHT = 4500, 96  # pixels; a scan is reduced only if it and its usual line are both larger
SCAN_QUALITY = 80
SCANS_REMEMBERED = 8

STATIC = Path(__file__).with_name("static")
_OWN_CODE = "script-src 'self'; style-src 'self'; connect-src 'self'"
_INLINE_CODE = "script-src 'unsafe-inline'; style-src 'unsafe-inline'; sandbox allow-scripts allow-modals"


class Server:
    """Listens from the start, and answers once it is told to `run`."""

    def __init__(self, shelf: Shelf, port: int | None = None, test: AcceptanceTest | None = None) -> None:
        listener = _listener(shelf.folder, port)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{LOOPBACK}:{port}/?token={token}"
        app = Flask(__name__, static_folder=None, template_folder=STATIC)
        _guard(app, port, token)
        _add_pages(app, shelf, token, test)
        if test:
            _add_test(app, test)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
        self._server = create_server(app, sockets=[listener], max_request_body_size=LARGEST_REQUEST)
        self.run: Callable[[], None] = self._server.run


def _listener(folder: Path, port: int | None) -> socket.socket:
    """A folder gets the same port each time if it can, because the browser keeps unsaved lines by the port."""
    usual = USUAL_PORTS[int(digest(str(folder)), 16) % len(USUAL_PORTS)]
    try:
        return socket.create_server((LOOPBACK, usual if port is None else port))
    except OSError as error:
        if port is None:
            return socket.create_server((LOOPBACK, 0))
        raise InputError(f"Port {port} cannot be used: {error.strerror}. Choose another --port.") from None


def _guard(app: Flask, port: int, token: str) -> None:
    hosts = {f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")}

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "").lower()
        if host not in hosts or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers only its own page, on this machine.")
        if not secrets.compare_digest(request.args.get("token", "").encode(), token.encode()):
            abort(403, "Open the whole address that ocrd-eval review has printed. It changes at each start.")

    @app.after_request
    def restrict(response: Response) -> Response:
        code = _INLINE_CODE if request.endpoint == "record" else _OWN_CODE
        policy = f"default-src 'none'; img-src blob: data:; frame-ancestors 'none'; base-uri 'none'; {code}"
        response.headers.update(
            {
                "Content-Security-Policy": policy,
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
                "Cache-Control": "no-store",
            }
        )
        return response

    def explain(error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return Response(error.description, error.code, mimetype="text/plain")
        status = 503 if isinstance(error, OSError) else 400  # the browser tries a line again once the disk has room
        return Response(describe(error).encode(errors="replace"), status, mimetype="text/plain")

    for kind in (HTTPException, InputError, OSError, msgspec.MsgspecError):
        app.register_error_handler(kind, explain)


def _add_pages(app: Flask, shelf: Shelf, token: str, test: AcceptanceTest | None) -> None:
    ranking = Ranking(shelf)
    about = {
        "name": shelf.folder.name,
        "id": digest(str(shelf.folder)),
        "single": "" in shelf.books,
        "test": bool(test),
    }

    def named() -> tuple[OpenBook, str]:
        return shelf.book(request.args.get("book", "")), request.args.get("page", "")

    @app.get("/")
    def index() -> str:
        return render_template("index.html", token=token, about=about)

    @app.get("/static/<name>")
    def code(name: str) -> Response:
        return send_from_directory(TEMPLATES if name.startswith(("common.", "scan.")) else STATIC, name)

    @app.get("/api/books")
    def books() -> dict[str, Any]:
        return {"rows": ranking.books()}

    @app.get("/api/pages")
    def pages() -> dict[str, Any]:
        book, _ = named()
        return {"rows": ranking.pages(book), "group": book.contents.group}

    @app.get("/api/page")
    def page() -> dict[str, Any]:
        return page_state(*named())

    @app.get("/api/scan")
    def scan() -> Response:
        book, page_id = named()
        ocr, found = book.page(page_id)
        side = max(SCAN_SIDE, longest_side(ocr, found, LINE_HEIGHT))
        return Response(_jpeg(found, side, revision_of(found.path)), mimetype="image/jpeg")

    @app.get("/api/suggestions")
    def suggest() -> dict[str, Any]:
        from ocrd_eval.review.suggestions import suggestions

        return suggestions(*named())

    @app.post("/api/line")
    def line() -> dict[str, Any]:
        edit = msgspec.json.decode(request.data, type=LineEdit)
        return save_line(shelf.book(edit.book), edit)


def _add_test(app: Flask, test: AcceptanceTest) -> None:
    from ocrd_eval.review.acceptance import Judgement

    @app.route("/api/test", methods=["GET", "POST"])
    def judge() -> dict[str, Any]:
        if request.method == "POST":
            test.judge(*msgspec.json.decode(request.data, type=tuple[int, Judgement | None]))
        return test.state()

    @app.get("/record")
    def record() -> Response:
        with TemporaryDirectory() as scratch:  # the saved one may have been moved or edited
            test.write_record(path := Path(scratch, "record.html"))
            return Response(path.read_bytes(), mimetype="text/html")


@lru_cache(maxsize=SCANS_REMEMBERED)
def _jpeg(scan: Scan, side: float, revision: Revision | None) -> bytes:
    return scan.jpeg(side, SCAN_QUALITY, colour=True)
