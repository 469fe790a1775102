"""`kywsd serve`: tag and label text in a browser."""

from __future__ import annotations

import ipaddress
import logging
import os
import socket
import sys

from kywsd.cli.flags import ENCODE_FLAG, MODEL_FLAG, Flag, parse_flags, refuse_overwriting, whole_number
from kywsd.errors import KywsdError, UsageError
from kywsd.storage.model_file import model_path
from kywsd.tagger.tagger import load

USAGE = """
usage: kywsd serve [flags]
Serve a page for reading tagged text, correcting it and adapting the model, and a JSON endpoint that tags.
"""
FLAGS = [
    MODEL_FLAG,
    Flag("-pool", "F", "raw text to draw questions from (default: the text on the page)"),
    Flag("-labels", "F", "span JSON Lines that each answer is added to", "kywsd-labels.jsonl"),
    Flag("-save", "F", "where the Adapt button writes its model", "kywsd-adapted.mod"),
    Flag("-host", "H", "the address to listen on; whoever can reach it can write labels", "127.0.0.1"),
    Flag("-port", "N", "0 for any free one", 8765, whole_number(0, 65535)),
    Flag("-allowhost", "NAME", "a further host name to answer to; repeatable", repeats=True),
    ENCODE_FLAG,
]


def run(words: list[str]) -> None:
    arguments = parse_flags(words, USAGE, FLAGS)
    try:
        from waitress.server import create_server

        from kywsd.web.app import MAX_REQUEST_BYTES, create_app
        from kywsd.web.workbench import Workbench
    except ModuleNotFoundError as error:
        raise UsageError(f"kywsd serve needs {error.name}: pip install 'kywsd[web]'") from None
    if os.path.realpath(arguments.labels) == os.path.realpath(arguments.save):
        raise UsageError("-labels and -save name the same file")
    refuse_overwriting(arguments.save, [model_path(arguments.model), arguments.labels, arguments.pool])
    refuse_overwriting(arguments.labels, [model_path(arguments.model), arguments.pool])
    tagger = load(arguments.model)
    encoding = arguments.encode or tagger.model.encoding
    workbench = Workbench(tagger, arguments.labels, arguments.save, arguments.pool, encoding)
    if workbench.labels.torn:
        print(f"kywsd: moved an unfinished last label to {workbench.labels.torn}", file=sys.stderr)
    listener = _listen(arguments.host, arguments.port)
    app = create_app(workbench, [arguments.host, *arguments.allowhost])
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # The application refuses a large request in JSON; a huge one is not even read.
    server = create_server(app, sockets=[listener], max_request_body_size=16 * MAX_REQUEST_BYTES)
    host, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(host)
    if not address.is_loopback:
        print(
            "kywsd: there is no login, so anyone who can reach this address can write labels", file=sys.stderr
        )
    shown = "localhost" if address.is_unspecified else f"[{host}]" if address.version == 6 else host
    print(f"Serving http://{shown}:{port}/ with labels in {arguments.labels}. Ctrl-C stops it.", flush=True)
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    if not host:
        raise UsageError("-host needs an address, such as 127.0.0.1")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise KywsdError(
            f"cannot listen on {host} port {port}: {reason}; try another -port or -host"
        ) from None
