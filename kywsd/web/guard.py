"""Keeps other sites' pages from reading answers or writing labels."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Iterable

from flask import Flask, Response, abort, request

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::[0-9]{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(app: Flask, host_names: Iterable[str]) -> None:
    names = {"localhost", *(name.lower() for name in host_names)}

    @app.before_request
    def check() -> None:
        host = request.headers.get("Host", "").lower()
        parts = _HOST.fullmatch(host)
        # Another site can point its own name at this machine, but it cannot pass for a bare address.
        if parts is None or not (parts[2] in names or _is_address(parts[1] or parts[2])):
            abort(403, "unknown host name; allow it with -allowhost")
        origin = request.headers.get("Origin")
        is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if (origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")) or (
            is_foreign and request.path != "/"
        ):
            abort(403, "requests from other sites are refused")
        # A form cannot send this type, and a script must first ask leave, which is never given.
        if request.method == "POST" and request.mimetype != "application/json":
            abort(415, "send Content-Type: application/json")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response


def _is_address(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return False
