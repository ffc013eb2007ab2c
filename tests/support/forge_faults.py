"""The ways in which a call can go wrong, and how each is put into each call of a run."""

import copy
import re
from http import HTTPStatus
from unittest.mock import patch

from requests.adapters import HTTPAdapter

from tests.simulators.server import Reply

# No real server sends it: the tests' client raises a time-out on seeing it, so that nothing has to wait.
TIMED_OUT = 598
TOMORROW = {"Retry-After": 86_400}


def refusal(status, message=None, headers=None):
    """Like some proxies, it repeats the credentials that it was sent."""

    def fault(request, answer):
        sent = [request.headers.get(name, "") for name in ("Authorization", "PRIVATE-TOKEN", "JOB-TOKEN")]
        return Reply({"message": f"{message or HTTPStatus(status).phrase} {' '.join(sent)}"}, status, headers or {})

    return fault


def instead(reply):
    """The call takes effect, and this comes back."""

    def fault(request, answer):
        answer()
        return reply

    return fault


def other_container(request, answer):
    return Reply({} if isinstance(answer().body, list) else [])


def emptied(request, answer):
    body = answer().body
    return Reply([None] if isinstance(body, list) else {"data": {"node": {}}} if "graphql" in request.path else {})


def endless(request, answer):
    reply = answer()
    return Reply(
        reply.body, headers={"Link": f'<http://{request.headers["Host"]}{request.raw_path}?page=1>; rel="next"'}
    )


FAULTS = {
    "502": refusal(502),
    "an error of the wrong shape": lambda request, answer: Reply(["error"], 400),
    "refused": refusal(403),
    "403 for the rate": refusal(403, "You have exceeded a secondary rate limit.", TOMORROW),
    "429": refusal(429, headers=TOMORROW),
    "time-out": instead(Reply(status=TIMED_OUT)),
    "dropped": instead(None),
    "not JSON": instead(Reply(b"<html>Sign in</html>", headers={"Content-Type": "text/html"})),
    "null": instead(Reply(b"null")),
    "wrong shape": instead(Reply({"items": [], "data": 7, "id": "x"})),
    "other container": other_container,
    "emptied": emptied,
    "query failed": instead(Reply({"data": None, "errors": [{"message": "Something went wrong"}]})),
    "endless pages": endless,
}


def call_of(request):
    """The route, and what makes another question of it: the GraphQL field, totals alone, or which of the files."""
    if request.template is None:
        return request.method, "graphql", re.search(r"\{ *(\w+)", request.body["query"])[1]
    if request.query.get("per_page") == "1":
        return request.method, request.template, "totals"
    file = re.search(r"policy\.yml|CODEOWNERS", request.params.get("path", ""))
    return request.method, request.template, file[0] if file else ""


def faults_for(call, reply):
    skipped = set() if call[1] == "graphql" else {"query failed"}
    # A search for a user stops at the first match, and one for a member goes on by name after the first page.
    stops_early = call[1].endswith(("/users", "/members", "/members/all"))
    # A comparison's totals are on its first page, and the list of matching refs takes no page number.
    is_one_reply = call[2] == "totals" or "/matching-refs/" in call[1]
    if stops_early or is_one_reply or not (isinstance(reply.body, list) or call[1].endswith("{basehead}")):
        skipped.add("endless pages")
    if reply.status == 204:
        skipped.add("null")  # which says the same as no body
    return {name: fault for name, fault in FAULTS.items() if name not in skipped}


class Stage:
    """Plays one run again and again, each time from the state that the forge has now."""

    def __init__(self, hub, act):
        self.hub, self.act = hub, act
        self._lists = [hub.statuses, hub.issues, *(pull.comments for pull in hub.pulls.values())]
        self._saved = copy.deepcopy(self._lists)
        self._reads = {}

    def record(self):
        """The sound run's result, and a reply to each distinct call."""
        replies = {}

        def intercept(request, answer):
            reply = answer()
            replies.setdefault(call_of(request), reply)
            return reply

        return self._play(intercept, None), replies

    def inject(self, call, fault):
        """Yields whether the fault came only once, and the result."""
        hits, once = [], False

        def intercept(request, answer):
            if call_of(request) != call or (once and hits):
                return answer()
            hits.append(request)
            return fault(request, answer)

        yield once, self._play(intercept, call)
        assert hits, f"{call} was not made"
        # If the run made the call just once, that was the single fault too.
        if len(hits) > 1:
            hits, once = [], True
            yield once, self._play(intercept, call)

    def _play(self, intercept, broken):
        calls, wrote, send = [], False, HTTPAdapter.send

        def serve(request, answer):
            calls.append(call_of(request))
            return intercept(request, answer)

        def remembering(adapter, request, **options):
            """Until the first write, a sound read is answered as the sound run's was. That saves time."""
            nonlocal wrote
            wrote = wrote or not (request.method == "GET" or request.url.endswith("/graphql"))
            key = request.url, request.body
            if broken and not wrote and key in self._reads and self._reads[key][0] != broken:
                return self._reads[key][1]
            response = send(adapter, request, **options)
            if not (broken or wrote):
                _ = response.content  # A stream could be read only once.
                self._reads[key] = calls[-1], response
            return response

        for present, saved in zip(self._lists, self._saved, strict=True):
            present[:] = copy.deepcopy(saved)
        with patch.object(self.hub, "intercept", serve), patch.object(HTTPAdapter, "send", remembering):
            return self.act()
