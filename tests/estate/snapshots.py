"""A lab whose moto server can go back to an earlier moment.

Undoing a change through the API leaves traces (new ids, version counters), and applying the estate again takes
minutes. So the server forks: the parent keeps the backends as they were and never serves again, and each child
serves from its own copy of them, on the same socket.
"""

import os
import signal
import socket
import sys
import threading
import time

from tests.support.lab import START_SECONDS, Lab, LabError

READY = "Serving a fresh copy"


class RewindingLab(Lab):
    command = (sys.executable, "-m", "tests.estate.snapshots")

    def rewind(self):
        """The first call takes the snapshot. Each later one drops whatever has happened since."""
        before = self.log.read_text().count(READY)
        self.server.stdin.write(b"\n")
        self.server.stdin.flush()
        deadline = time.monotonic() + START_SECONDS
        while self.log.read_text().count(READY) == before:
            if self.server.poll() is not None or time.monotonic() > deadline:
                raise LabError(f"moto did not rewind:\n{self.log.read_text()[-4000:]}")
            time.sleep(0.02)


def serve_copy(serve):
    """Fork a child that serves until it is killed or its parent ends, and return its process id."""
    parent = os.getpid()
    if child := os.fork():
        return child
    serve()
    print(READY, flush=True)
    while os.getppid() == parent:
        time.sleep(0.2)
    return os._exit(0)


def main():
    import logging

    from moto.server import DomainDispatcherApplication, MotoRequestHandler, create_backend_app
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # a line a request would make the log slow to poll
    application = DomainDispatcherApplication(create_backend_app)
    listener = socket.create_server(("127.0.0.1", 0), backlog=128)

    def serve():
        # werkzeug closes its socket when it stops, so each server gets a duplicate of ours.
        server = make_server(
            "127.0.0.1", 0, application, threaded=True, request_handler=MotoRequestHandler, fd=listener.fileno()
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server

    original = serve()
    print(f"Running on http://127.0.0.1:{listener.getsockname()[1]}", flush=True)

    child = None
    for _ in sys.stdin:
        if child:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
        else:
            original.shutdown()
        child = serve_copy(serve)


if __name__ == "__main__":
    main()
