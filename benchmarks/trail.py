"""Times attribution.

python benchmarks/trail.py [EVENTS] [FILES]   a trail on disk
python benchmarks/trail.py s3 [AGE]           90 days of files in S3, with a change from AGE days before the plan
python benchmarks/trail.py rules [COUNT]      one security group with COUNT drifted rules, and an event for each
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT))
CASE = ROOT / "tests/cases/audit-among-decoys"
RECORDS = json.loads((CASE / "cloudtrail.json").read_text())["Records"]
PLAN = json.loads((CASE / "plan.json").read_text())
[GROUP] = (row["change"]["after"]["id"] for row in PLAN["resource_drift"] if row["type"] == "aws_security_group")
# The case's records are repeated under new ids and for another group, so that most of them reach the matching.
OTHERS = [json.dumps(record).replace(GROUP, "sg-other").replace(record["eventID"], "ID") for record in RECORDS]


def report(what, plan, audit_log, environment=None):
    command = [sys.executable, "-m", "gate", "check", plan, "--audit-log", audit_log, "--format=json"]
    started = time.monotonic()
    output = subprocess.run(command, capture_output=True, check=False, env=environment).stdout
    seconds, megabytes = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    statuses = {attribute["attribution"]["status"] for attribute in json.loads(output)["findings"][0]["attributes"]}
    print(f"{what}: {seconds:.1f} s, {megabytes:.0f} MB, {', '.join(sorted(statuses))}")


def on_disk(folder, events=1_000_000, files=1):
    for file in range(files):
        with gzip.open(f"{folder}/{file}.json.gz", "wt", compresslevel=1) as out:
            out.write('{"Records":[' + ",".join(map(json.dumps, RECORDS)))
            for number in range(events // files - len(RECORDS)):
                out.write("," + OTHERS[number % len(OTHERS)].replace('"ID"', f'"{file}-{number}"'))
            out.write("]}")
    report(f"{events:,} events in {files} files", CASE / "plan.json", folder)


def in_s3(folder, age=7):
    from tests.simulators.cloudtrail import TrailBucket
    from tests.support.lab import offline_environment

    planned, account = datetime.fromisoformat(PLAN["timestamp"]), RECORDS[0]["recipientAccountId"]
    start = f"AWSLogs/{account}/CloudTrail/{RECORDS[0]['awsRegion']}"
    usual = gzip.compress(f'{{"Records":[{",".join(OTHERS)}]}}'.encode())
    times = (planned - timedelta(minutes=5 * number) for number in range(90 * 288))
    objects = {f"{start}/{moment:%Y/%m/%d/%H%M}.json.gz": usual for moment in times}
    changed = planned - timedelta(days=age)
    moved = [record | {"eventTime": f"{changed:%Y-%m-%d}{record['eventTime'][10:]}"} for record in RECORDS]
    objects[f"{start}/{changed:%Y/%m/%d/%H%M}.json.gz"] = gzip.compress(json.dumps({"Records": moved}).encode())
    with TrailBucket(objects, delay=0.02) as bucket:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}
        environment |= offline_environment(Path(folder), bucket.url)
        report(f"{len(objects):,} files at 20 ms a request", CASE / "plan.json", "s3://trail", environment)
        print(f"{len(bucket.listed):,} lists and {len(bucket.fetched):,} fetches")


def of_rules(folder, count=1_000):
    from tests.support.plans import rule
    from tests.support.trail import drifted, event, timed

    ranges = [f"10.{number // 256}.{number % 256}.0/25" for number in range(count)]
    live = {"ingress": [rule(22, cidr) for cidr in ranges]}
    made = timed(drifted("aws_security_group.a", {"id": "sg-1"}, {"ingress": []}, live))
    opened = ({"ipProtocol": "tcp", "fromPort": 22, "toPort": 22, "cidrIp": cidr} for cidr in ranges)
    records = [event("ec2", "AuthorizeSecurityGroupIngress", 8, groupId="sg-1", **fields) for fields in opened]
    for name, content in (("plan.json", made), ("trail.json", records)):
        Path(folder, name).write_text(json.dumps(content))
    report(f"{count:,} rules", f"{folder}/plan.json", f"{folder}/trail.json")


if __name__ == "__main__":
    named = {"s3": in_s3, "rules": of_rules}.get("".join(sys.argv[1:2]))
    with tempfile.TemporaryDirectory() as scratch:
        (named or on_disk)(scratch, *map(int, sys.argv[2 if named else 1 :]))
