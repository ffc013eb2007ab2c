"""CloudTrail on loopback: LookupEvents, which moto lacks, and a trail's bucket with more files than moto can hold."""

import json
import re
import time
from bisect import bisect_left, bisect_right
from datetime import datetime
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, unquote, urlsplit
from xml.sax.saxutils import escape

from tests.simulators.relay import Answer, Relay
from tests.simulators.server import Loopback

_PAGE = 1000


class SkippingClock:
    """Stands in for the `time` module. To sleep is to move the clock forward at once."""

    def __init__(self):
        self._skipped = 0

    def monotonic(self):
        return time.monotonic() + self._skipped

    def sleep(self, seconds):
        self._skipped += seconds


class CloudTrail(Relay):
    """`account_of` says whose an access key is. The rate limit is measured on `clock`."""

    def __init__(self, account_of):
        super().__init__()
        self.records, self.clock = [], SkippingClock()
        # Error codes for the next calls, and one for all the rest.
        self.errors, self.always = [], None
        self.throttled = 0
        self._account_of = account_of

    def exchange(self, call):
        assert call.headers["X-Amz-Target"].endswith(".LookupEvents")
        key, region = re.search(r"Credential=([^/]+)/\d+/([^/]+)/", call.headers["Authorization"]).groups()
        reply = self._answer((self._account_of(key), region), json.loads(call.body))
        return Answer(400 if "__type" in reply else 200, {}, json.dumps(reply).encode())

    def _answer(self, place, request):
        [attribute] = request["LookupAttributes"]
        assert attribute["AttributeKey"] == "EventName"
        assert request["MaxResults"] <= 50
        now = self.clock.monotonic()
        recent = [call for call in self.calls if call["place"] == place and now - call["time"] < 1]
        self.calls.append({"place": place, "event": attribute["AttributeValue"], "time": now})
        self.throttled += len(recent) >= 2
        error = self.errors.pop(0) if self.errors else self.always or (len(recent) >= 2 and "ThrottlingException")
        if error:
            return {"__type": error, "message": "Refused for the key ASIACANARY."}
        found = [
            record
            for record in sorted(self.records, key=lambda record: record["eventTime"], reverse=True)
            if (record["recipientAccountId"], record["awsRegion"]) == place
            and record["eventName"] == attribute["AttributeValue"]
            and datetime.fromisoformat(record["eventTime"]).timestamp() >= request["StartTime"]
        ]
        start = int(request.get("NextToken", 0))
        end = start + request["MaxResults"]
        events = [{"EventId": one["eventID"], "CloudTrailEvent": json.dumps(one)} for one in found[start:end]]
        return {"Events": events} | ({"NextToken": str(end)} if found[end:] else {})


class TrailBucket(Loopback):
    """ListObjectsV2 and GetObject. `objects` has the content of each key. Every request takes `delay` seconds."""

    def __init__(self, objects, delay=0):
        super().__init__(_Handler)
        self.objects, self.keys, self.delay = objects, sorted(objects), delay
        self.listed, self.fetched, self.signed_for = [], [], set()
        self.url = self.start()

    def __exit__(self, *_):
        self.stop()

    def page(self, prefix, delimiter, after):
        position = max(bisect_left(self.keys, prefix), bisect_right(self.keys, after))
        entries = []
        while position < len(self.keys) and self.keys[position].startswith(prefix):
            if len(entries) == _PAGE:
                more = f"<NextContinuationToken>{escape(after)}</NextContinuationToken>"
                return f"<IsTruncated>true</IsTruncated>{more}{''.join(entries)}"
            after = self.keys[position]
            if delimiter and (end := after.find(delimiter, len(prefix))) >= 0:
                entries.append(f"<CommonPrefixes><Prefix>{escape(after[: end + 1])}</Prefix></CommonPrefixes>")
                after = after[: end + 1] + "~"
            else:
                entries.append(f"<Contents><Key>{escape(after)}</Key></Contents>")
            position = bisect_right(self.keys, after)
        return f"<IsTruncated>false</IsTruncated>{''.join(entries)}"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        bucket, url = self.server, urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        bucket.signed_for.add(self.headers["Authorization"].split("/")[2])
        time.sleep(bucket.delay)
        if "list-type" in query:
            bucket.listed.append(query.get("prefix", ""))
            page = bucket.page(*(query.get(name, "") for name in ("prefix", "delimiter", "continuation-token")))
            body = f"<ListBucketResult>{page}</ListBucketResult>".encode()
        else:
            key = unquote(url.path).split("/", 2)[2]
            bucket.fetched.append(key)
            body = bucket.objects[key]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
