"""The routes. Every answer but the page's own files is JSON."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from flask import Flask, Response, abort, request
from flask.json.provider import DefaultJSONProvider
from werkzeug.exceptions import HTTPException

from kywsd.errors import InputError, KywsdError, UsageError
from kywsd.formats.json_rows import parse_row
from kywsd.formats.lines import without_surrogates
from kywsd.web.guard import guard
from kywsd.web.spelling import spelling_advice
from kywsd.web.workbench import Json, Workbench

MAX_CHARACTERS = 20_000
MAX_REQUEST_BYTES = 256 * 1024
"""Room for that many characters, however JSON escapes them."""
_LABEL_KEYS = ("text", "start", "end", "pos", "sense", "senses", "gap", "cut")
_TYPE_NAMES = {str: "a string", int: "a whole number", bool: "true or false"}
# Named here because Windows takes them from its registry, which often calls scripts plain text.
_FILE_TYPES = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}


class _ReadableJson(DefaultJSONProvider):
    ensure_ascii = False
    sort_keys = False

    def dumps(self, obj: Any, **kwargs: Any) -> str:
        return without_surrogates(super().dumps(obj, **kwargs))


def create_app(workbench: Workbench, host_names: Iterable[str] = ()) -> Flask:
    """`host_names` are those it answers to, besides localhost and bare addresses."""
    app = Flask(__name__)
    app.json = _ReadableJson(app)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    guard(app, host_names)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.after_request
    def name_file_type(response: Response) -> Response:
        if request.endpoint == "static" and response.status_code == 200:
            response.mimetype = _FILE_TYPES.get(request.path.rpartition(".")[2], "text/html")
        return response

    @app.get("/api/status")
    def status() -> Json:
        return workbench.status()

    @app.post("/api/tag")
    def tag() -> Json:
        body = _body()
        return workbench.tag(
            _text(body), _field(body, "whole", bool, False), _field(body, "labels", bool, False)
        )

    @app.post("/api/explain")
    def explain() -> Json:
        body = _body()
        span = _field(body, "start", int), _field(body, "end", int)
        return workbench.explain(_text(body), span[0], span[1], _field(body, "labels", bool, False))

    @app.post("/api/spelling")
    def spelling() -> Json:
        return spelling_advice(_text(_body()))

    @app.post("/api/queue")
    def queue() -> Json:
        return workbench.queue(_text({"text": ""} | _body()))

    @app.post("/api/label")
    def label() -> Json:
        body = _body()
        _text(body)
        workbench.add_label({key: body[key] for key in _LABEL_KEYS if key in body})
        return workbench.status()

    @app.post("/api/adapt")
    def adapt() -> Json:
        workbench.adapt()
        return workbench.status()

    @app.errorhandler(KywsdError)
    def mendable(error: KywsdError) -> tuple[Json, int]:
        return {"error": str(error)}, 400 if isinstance(error, InputError | UsageError) else 500

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    return app


def _body() -> Json:
    body = parse_row(request.get_data(), "the request")
    if not isinstance(body, dict):
        raise InputError("the request must be a JSON object")
    return body


def _field(body: Json, key: str, kind: type, default: Any = None) -> Any:
    value = body.get(key, default)
    if type(value) is not kind:
        raise InputError(f'"{key}" must be {_TYPE_NAMES[kind]}')
    return value


def _text(body: Json) -> str:
    text: str = _field(body, "text", str)
    if len(text) > MAX_CHARACTERS:
        abort(413, f"the text is over {MAX_CHARACTERS:,} characters; tag longer ones with the kywsd command")
    return text
