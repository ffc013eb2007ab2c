"""CloudTrail's LookupEvents on loopback, which moto lacks: paged, newest first, and throttled."""

import json
import re
import time
from datetime import datetime

from tests.simulators.relay import Answer, Relay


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
