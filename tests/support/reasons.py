"""Assertions on why a command ended as it did, since many causes share one exit code."""

TOO_EARLY = "given before these findings and changes were shown"


def assert_error(result, words):
    """Assert that the command could not do its work, and that its error has these words."""
    assert result.exit == 2, result.everything
    assert words in result.stderr, result.stderr


def assert_decided(result, exit, *, why_not=None, notice=None, **expected):
    """Assert the exit code of a command that decides, and each reason that is given.

    - `unmet` is the set of rules that still need an approval, and `blocks` is the set of rules that block.
    - `approvers` is the set of people whose approval counted.
    - `relies_on` is the set of pull requests whose earlier decisions cover an item.
    - `statuses` gives, for some kinds of item, the status that all items of that kind have.
    - `why_not` gives, for some people, words of the reason that their approval did not count.
    - `notice` is words of a notice, or of the message of a block.
    """
    assert result.exit == exit, f"The exit code is {result.exit}, not {exit}.\n{result.everything}"
    report = result.report
    for name, wanted in expected.items():
        found = _READERS[name](report)
        if name == "statuses":
            found, wanted = {kind: found.get(kind) for kind in wanted}, {kind: {wanted[kind]} for kind in wanted}
        assert found == wanted, f"{name} is {found}, not {wanted}."
    refused = [approval for need in report["requirements"] for approval in need["not_counted"]]
    for login, words in (why_not or {}).items():
        assert any(approval["login"] == login and words in approval["why_not"] for approval in refused), refused
    if notice:
        said = [*report["notices"], *(block["message"] for block in report["blocks"])]
        assert any(notice in text for text in said), said


def _items(report):
    """The findings and planned changes of a report, or the items of a verify result, all with a kind and a status."""
    if "items" in report:
        return [item | {"status": item["outcome"]} for item in report["items"]]
    return [*report["findings"], *(change | {"kind": "change"} for change in report["changes"])]


def _statuses(report):
    found = {}
    for item in _items(report):
        found.setdefault(item["kind"], set()).add(item["status"])
    return found


_READERS = {
    "unmet": lambda report: {need["rule"] for need in report["requirements"] if len(need["approvals"]) < need["count"]},
    "blocks": lambda report: {block["rule"] for block in report["blocks"]},
    "approvers": lambda report: {given["login"] for need in report["requirements"] for given in need["approvals"]},
    "relies_on": lambda report: {item.get("basis_pull_request") for item in _items(report)} - {None},
    "statuses": _statuses,
}
