"""Stands in front of moto on loopback, notes each call, and answers chosen ones itself."""

import re
import time
from typing import NamedTuple

from tests.simulators.relay import Answer, Relay, forwarded

# The services that name no operation in their requests.
_BY_PATH = {
    ("s3", r"/\?.*|/"): "ListBuckets",
    ("s3", r".*\?tagging"): "GetBucketTagging",
    ("lambda", r".*/functions/?(\?.*)?"): "ListFunctions",
    ("lambda", r".*/tags/.*"): "ListTags",
    ("lambda", r".*/aliases(\?.*)?"): "ListAliases",
    ("lambda", r".*/policy(\?.*)?"): "GetPolicy",
}
SILENCE = "silence"


class Seen(NamedTuple):
    action: str
    region: str
    request: str
    time: float


class Faults(Relay):
    """`replies` gives an action's answers in turn, and repeats the last: (status, body), SILENCE, or None for moto's.

    Its keys are `service:Operation`, with `@region` for one region alone.
    """

    def __init__(self, port):
        super().__init__()
        self.replies, self._port = {}, port

    def of(self, action):
        return [call for call in self.calls if call.action == action]

    def exchange(self, call):
        region, service = re.search(r"Credential=[^/]+/\d+/([^/]+)/([^/]+)/", call.headers["Authorization"]).groups()
        named = re.search(r"(?:\.|\bAction=)(\w+)", call.headers.get("X-Amz-Target") or call.body.decode())
        paths = (name for (of, path), name in _BY_PATH.items() if of == service and re.fullmatch(path, call.path))
        action = f"{service}:{named[1] if named else next(paths)}"
        self.calls.append(Seen(action, region, call.path + call.body.decode(), time.monotonic()))
        replies = self.replies.get(f"{action}@{region}") or self.replies.get(action) or [None]
        reply = replies.pop(0) if replies[1:] else replies[0]
        if reply == SILENCE:
            self.closed.wait(30)
            return None
        return Answer(reply[0], {}, reply[1].encode()) if reply else forwarded(call, self._port)
