"""With no key, a hidden difference is bound to what is harmless about it, and to nothing that could be secret."""

import pytest

from tests.support.plans import document, plan, resource, rule


def published(here, name, recorded, live, type="acme_thing", marked=False):
    made = plan(resource(f"{type}.a", {name: recorded}, {name: live}, {name: recorded}, marks={name: marked}))
    finding = here.check(made).only
    assert finding["opaque"]
    return finding


@pytest.mark.parametrize(
    "form",
    [
        "TOKEN=abcdef\nDB_PW=%s",
        "TOKEN=abcdef\nunlock %s",
        "TOKEN=abcdef\n%s",
        "password: |\n  %s",
        'DB_PASSWORD="abc\n%s"',
        "https://%s.m.pipedream.net/?token=abcdef",
        "https://app:pa@%s.com/x@db/x",
        "postgres://app:pa@%s/x@db/x",
    ],
)
@pytest.mark.parametrize("name", ["setting", "user_data"])
def test_a_guess_at_any_part_of_a_hidden_text_cannot_be_tested(here, name, form):
    assert published(here, name, "x", form % "hunter2x") == published(here, name, "x", form % "letmein")


def test_no_word_of_a_marked_text_is_bound(here):
    first, second = (published(here, "user_data", "x", text, marked=True) for text in ("echo hi", "useradd other"))
    assert first == second


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("setting", "app --token=abcdef123 --listen=127.0.0.1", "app --token=abcdef123 --listen=0.0.0.0"),
        ("setting", "app --token=abcdef123", "app --token=abcdef123 --no-auth"),
        ("setting", "# Secrets\nTOKEN=abcdef", "# Secrets\nTOKEN=abcdef\nopen-a-shell"),
        ("user_data", "#!/bin/sh\necho hi", "#!/bin/sh\nuseradd other"),
        ("user_data", "#!/bin/sh\ncurl https://get.a.example/x", "#!/bin/sh\ncurl https://get.b.example/x"),
    ],
)
def test_other_commands_options_domains_or_lines_are_another_finding(here, name, first, second):
    assert published(here, name, "x", first)["digest"] != published(here, name, "x", second)["digest"]


def test_a_marked_rule_is_bound_to_the_class_of_its_source_and_not_to_the_address(here):
    def opened_to(source):
        return published(here, "ingress", [], [rule(22, source)], "aws_security_group", marked=True)

    classes = ["10.8.0.1/32", "10.8.0.0/24", "10.8.0.0/16", "10.0.0.0/8", "198.51.100.7/32", "0.0.0.0/0"]
    assert len({opened_to(source)["digest"] for source in classes}) == len(classes)
    assert opened_to("10.8.0.0/16") == opened_to("10.9.0.0/16")
    assert "tcp 22 from a wide private network added" in opened_to("10.0.0.0/8")["summary"]


def test_a_marked_statement_is_bound_to_the_kind_of_its_principal_and_not_to_the_account(here):
    def trusting(principal):
        live = document({"Action": "sts:AssumeRole", "Principal": {"AWS": f"arn:aws:iam::{principal}"}})
        return published(here, "assume_role_policy", document(), live, "aws_iam_role", marked=True)

    assert trusting("444455556666:role/app")["digest"] != trusting("444455556666:root")["digest"]
    assert trusting("444455556666:root") == trusting("999988887777:root")
