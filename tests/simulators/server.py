"""HTTP for the simulators: routing, and the hooks, faults and validation around each route."""

import json
import re
import socket
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict = field(default_factory=dict)
    body: object = None
    headers: object = field(default_factory=dict)
    raw_path: str = ""
    token: str | None = None
    template: str | None = None
    params: dict = field(default_factory=dict)


@dataclass
class Reply:
    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    def __init__(self, body, status, headers=None):
        self.reply = Reply(body, status, headers or {})


class Routes:
    """The first route that matches wins. Parameters named in `with_slashes` may span segments."""

    def __init__(self, with_slashes=()):
        self._with_slashes = with_slashes
        self._routes = []

    def add(self, method, template):
        def parameter(match):
            return f"(?P<{match[1]}>{'.*' if match[1] in self._with_slashes else '[^/]+'})"

        def register(handler):
            self._routes.append((method, template, re.compile(re.sub(r"\{(\w+)\}", parameter, template)), handler))
            return handler

        return register

    def find(self, request, path):
        """Return the handler, and note on the request what matched."""
        for method, template, pattern, handler in self._routes:
            if method == request.method and (match := pattern.fullmatch(path)):
                request.template, request.params = template, match.groupdict()
                return handler
        return None


def fields(request):
    return request.body if isinstance(request.body, dict) else {}


def positive(request, name, default):
    text = request.query.get(name, "")
    return (int(text) if text.isdecimal() else 0) or default


def lookup(mapping, name, default=None):
    """Logins and slugs ignore case."""
    return next((value for key, value in mapping.items() if key.lower() == name.lower()), default)


def connection(nodes, first, after):
    """One page of a GraphQL connection."""
    start = int(after.removeprefix("cursor-")) if after else 0
    page = nodes[start : start + first]
    info = {
        "hasNextPage": start + first < len(nodes),
        "hasPreviousPage": start > 0,
        "startCursor": f"cursor-{start + 1}" if page else None,
        "endCursor": f"cursor-{start + len(page)}" if page else None,
    }
    return {"nodes": page, "pageInfo": info, "totalCount": len(nodes)}


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self._thread, self._stopping = threading.Thread(target=self._serve, daemon=True), False

    def server_bind(self):
        TCPServer.server_bind(self)  # HTTPServer adds a reverse DNS lookup, which can take seconds
        self.server_port = self.server_address[1]

    def start(self):
        self._thread.start()
        return f"http://127.0.0.1:{self.server_port}"

    def stop(self):
        if not self._stopping:
            self._stopping = True
            socket.create_connection(self.server_address).close()
            self._thread.join()
            self.server_close()

    def _serve(self):
        # serve_forever polls, which costs either processor time or a wait at each stop. A connection wakes this loop.
        while not self._stopping:
            self.handle_request()


class Server(Loopback):
    def __init__(self, hub):
        self.hub = hub
        super().__init__(Handler)


class Handler(BaseHTTPRequestHandler):
    """HTTP/1.0: one request a connection, so returning without a reply drops it and no thread outlives a test."""

    disable_nagle_algorithm = True

    def serve(self):
        hub = self.server.hub
        try:
            reply = exchange(hub, self.read_request())
        except Exception:
            # A failure in this thread, a hook's assertion included, must still fail the test.
            hub.violations.append(f"{self.command} {self.path}: {traceback.format_exc()}")
            reply = hub.dialect.error(hub, 500)
        if reply is not None:
            with suppress(ConnectionError):
                self.write_reply(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def read_request(self):
        url = urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pairs = parse_qsl(url.query, keep_blank_values=True)
        query = {name: [v for n, v in pairs if n == name] if name.endswith("[]") else value for name, value in pairs}
        return Request(
            self.command, unquote(url.path), query, json.loads(data) if data else None, self.headers, url.path
        )

    def write_reply(self, reply):
        if isinstance(reply, Iterator):  # raw bytes, at the test's own pace
            self.wfile.writelines(reply)
            return
        data = b"" if reply.body is None else reply.body
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": self.server.hub.dialect.JSON, "Content-Length": len(data), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def date_time_string(self, timestamp=None):
        return format_datetime(self.server.hub.now, usegmt=True)

    def log_message(self, *_):
        pass


def exchange(hub, request):
    """Return the reply, or None to hang up. `hub.dialect` supplies what differs between forges."""

    def record(problems):
        hub.violations.extend(f"{request.method} {request.path}: {problem}" for problem in problems)

    def answer():
        with hub.lock:
            try:
                dialect.admit(hub, request)
                reply = handler(hub, request)
            except Refused as refusal:
                reply = refusal.reply
        record(dialect.check_reply(hub, request, reply))
        return reply

    dialect = hub.dialect
    hub.requests.append((request.method, request.path))
    handler = dialect.find_route(request)
    if handler is None:
        record(["no such route"])
        return dialect.error(hub, 404)
    record(dialect.check_request(hub, request))

    # Outside the lock, so that a hook can run a second client against the simulator.
    for hook in [hook for hook in list(hub.hooks) if hook.times]:
        if callback := hub.take([hook], request.method, request.path):
            callback()

    fault = hub.take(hub.faults, request.method, request.path)
    if fault == "drop":
        return None
    if fault == "garbage":
        return Reply(b"<html>Something went wrong</html>", headers={"Content-Type": "text/html"})
    if isinstance(fault, int):
        return dialect.error(hub, fault)
    reply = hub.intercept(request, answer)
    return None if fault else reply
