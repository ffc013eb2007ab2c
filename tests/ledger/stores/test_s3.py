import base64
import hashlib
from datetime import UTC, datetime, timedelta

import pytest
from botocore.exceptions import ClientError

from gate.ledger.errors import LedgerError, UnreachableLedgerError
from gate.ledger.stores.interface import record_path
from gate.ledger.stores.layout import NOTE, note_for
from tests.ledger.places import record
from tests.simulators.relay import Answer

pytestmark = pytest.mark.parametrize("place", ["s3"], indirect=True)


def once(fault, method, path):
    left = [fault]
    return lambda call: left.pop() if left and call.method == method and path in call.path else None


@pytest.mark.parametrize("mode", ["compliance", "governance"])
def test_each_record_is_locked_for_the_policys_period(place, mode):
    store = place.store(retention_days=400, lock_mode=mode)
    store.start(b"first\n")
    store.append(1, b"second\n")
    for number in (0, 1):
        stored = place.s3.head_object(**place.at(record_path(number)))
        assert stored["ObjectLockMode"] == mode.upper()
        assert abs(stored["ObjectLockRetainUntilDate"] - datetime.now(UTC) - timedelta(400)) < timedelta(minutes=5)
        with pytest.raises(ClientError, match="AccessDenied"):
            place.s3.delete_object(**place.at(record_path(number)), VersionId=stored["VersionId"])


def test_every_write_has_a_condition_and_a_checksum_and_nothing_is_deleted(place):
    place.chain().start(record("init"))
    place.chain().append(record())
    writes = [call for call in place.relay.calls if call.method != "GET"]
    assert [(call.method, call.headers["If-None-Match"], "If-Match" in call.headers) for call in writes] == [
        *[("PUT", "*", False)] * 3,
        ("PUT", None, True),
    ]
    for call in writes:
        assert base64.b64decode(call.headers["x-amz-checksum-sha256"]) == hashlib.sha256(call.body).digest()


@pytest.mark.parametrize("path", [record_path(1), record_path(2), NOTE])
def test_a_delete_marker_is_an_error(place, path):
    # Even on a tail that the note does not cover.
    place.change({NOTE: note_for(1, place.fill(2)[1])})
    place.s3.delete_object(**place.at(path))
    fault = f"{NOTE if path == NOTE else 'record ' + path[-6]} has a delete marker"
    with pytest.raises(LedgerError, match=fault):
        place.chain().append(record())
    assert place.store().survey().faults == (fault,)


def test_init_does_not_write_over_delete_markers(place):
    place.fill(0)
    place.change({NOTE: None})
    place.s3.delete_object(**place.at(record_path(0)))
    with pytest.raises(LedgerError, match="what is left of one"):
        place.chain().start(record("init"))


def test_a_check_looks_at_the_last_folders_versions_and_a_survey_at_all(place):
    files = place.fill(101)
    place.s3.delete_object(**place.at(record_path(7)))
    assert place.store().last() == 101
    place.s3.put_object(**place.at(record_path(100)), Body=files[100])
    with pytest.raises(LedgerError, match="record 100 has 2 versions"):
        place.store().last()
    assert place.store().survey().faults == ("record 7 has a delete marker", "record 100 has 2 versions")


def test_a_listing_of_many_pages_is_read_to_its_end(place):
    place.fill(6)

    def paged(call):
        call.path += "&max-keys=2" if "?versions" in call.path else ""

    place.relay.fault = paged
    assert place.store().last() == 6
    assert sum("?versions" in call.path for call in place.relay.calls) >= 4


def test_a_conflict_is_a_lost_race(place):
    place.fill(0)
    place.relay.fault = once(409, "PUT", "/records/")
    assert not place.store().append(1, b"lost\n")
    place.relay.fault = once(409, "PUT", NOTE)
    head = place.chain().append(record()).head
    assert (head.number, place.store().survey().noted) == (1, head)


def test_a_write_that_loses_to_its_own_first_try_has_won(place):
    place.fill(0)
    place.relay.fault = once("drop after", "PUT", "/records/")
    assert place.store().append(1, b"ours\n")
    assert place.store().survey().noted.number == 1


def test_a_slow_writer_does_not_move_the_note_back(place):
    place.fill(0)

    def overtake(call):
        if call.method == "PUT" and NOTE in call.path:
            place.relay.fault = lambda call: None
            place.chain().append(record())

    place.relay.fault = overtake
    assert place.chain().append(record()).record.number == 1
    assert place.store().survey().noted.number == 2


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("?versions", Answer(200, {}, b"not XML")),
        ("?versions", Answer(200)),
        (NOTE, Answer(200, {"ETag": '"1"', "Content-Length": 500}, b'{"numb')),
    ],
)
def test_an_answer_that_is_empty_or_cut_short_is_no_verdict(place, path, answer):
    place.fill(0)
    place.relay.fault = lambda call: answer if path in call.path else None
    with pytest.raises(UnreachableLedgerError):
        place.store().last()


def test_a_retention_that_the_bucket_cannot_give_is_refused(place):
    place.move(lock=False)
    with pytest.raises(LedgerError, match=r"sets ledger\.retention_days, but the bucket \w+ has no Object Lock"):
        place.store(retention_days=30).start(b"first\n")
    assert "Contents" not in place.s3.list_objects_v2(Bucket=place.bucket)


@pytest.mark.parametrize(
    ("bucket", "days", "warning"),
    [
        ("plain", None, "has no Object Lock, so records can be deleted"),
        ("lockable", None, "records are not locked"),
        ("unreadable", None, "may not be locked"),
        ("locking", None, None),
        ("lockable", 30, None),
        ("unreadable", 30, None),
    ],
)
def test_init_says_when_records_will_not_be_locked(place, caplog, bucket, days, warning):
    place.move(lock=bucket != "plain")
    if bucket == "locking":
        rule = {"ObjectLockEnabled": "Enabled", "Rule": {"DefaultRetention": {"Mode": "GOVERNANCE", "Days": 1}}}
        place.s3.put_object_lock_configuration(Bucket=place.bucket, ObjectLockConfiguration=rule)
    place.relay.fault = once(403 if bucket == "unreadable" else None, "GET", "?object-lock")
    store = place.store(retention_days=days)
    store.start(b"first\n")
    assert store.append(1, b"second\n")
    assert warning in caplog.text if warning else not caplog.text


def test_ledgers_under_different_prefixes_keep_apart(place):
    for prefix in ("/gate/ledger/", "/gate/ledger-2", "/a b+c", ""):
        place.where = f"s3://{place.bucket}{prefix}"
        place.chain().start(record("init"))
        assert len(place.records()) == 1


@pytest.mark.parametrize(
    ("where", "error"),
    [
        ("s3://no-such-bucket/a", r"no such bucket.*`gate ledger init`"),
        ("s3://", "Write s3://BUCKET/PREFIX"),
        ("s3:bucket", "Write s3://BUCKET/PREFIX"),
        ("s3://key:5ecret@bucket/a", r"^the S3 ledger names no valid bucket\. Write s3://BUCKET/PREFIX\.$"),
    ],
)
def test_a_wrong_name_is_explained(place, where, error):
    place.where = where
    with pytest.raises(LedgerError, match=error):
        place.store().last()


def test_missing_credentials_and_profiles_are_explained(place, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(LedgerError, match="there are no AWS credentials"):
        place.store().last()
    monkeypatch.setenv("AWS_PROFILE", "absent")
    with pytest.raises(LedgerError, match="ProfileNotFound"):
        place.store().last()
