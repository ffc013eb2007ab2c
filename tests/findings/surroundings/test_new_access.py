"""A new or imported object counts where it lets in an outsider or grants administration."""

import pytest

from tests.support.plans import UNKNOWN, document, plan, resource, rule

OURS, THEIRS = "123456789012", "999988887777"
HOME = resource("aws_sns_topic.home", live={"arn": f"arn:aws:sns:us-east-1:{OURS}:home"})
GITHUB = "token.actions.githubusercontent.com"


def trust(principal, test=None, key=None, value=None):
    condition = {"Condition": {test: {key: value}}} if test else {}
    return {"assume_role_policy": document({"Action": "sts:AssumeRole", "Principal": principal, **condition})}


def anyone(*condition):
    return trust({"AWS": "*"}, *condition)


def token(issuer, test=None, claim=None, value=None):
    return trust({"Federated": f"arn:aws:iam::{OURS}:oidc-provider/{issuer}"}, test, f"{issuer}:{claim}", value)


def weights(here, *resources, **options):
    return [one["severity"] for one in here.check(plan(HOME, *resources), **options).findings]


@pytest.mark.parametrize(
    ("values", "severity"),
    [
        (trust({"AWS": f"arn:aws:iam::{OURS}:root"}), None),
        (trust({"AWS": f"arn:aws:iam::{THEIRS}:role/any"}), "high"),
        (trust({"AWS": THEIRS}, "StringEquals", "sts:ExternalId", "vendor"), "high"),
        (trust({"AWS": "arn:aws:iam::127311923021:root"}), None),
        (trust({"Service": "ec2.amazonaws.com"}), None),
        (trust({"Service": "sns.amazonaws.com"}, "StringEquals", "aws:SourceAccount", THEIRS), "high"),
        (anyone("Bool", "aws:MultiFactorAuthPresent", "true"), "critical"),
        (anyone("StringEquals", "aws:RequestedRegion", "eu-west-1"), "critical"),
        (anyone("StringEquals", "aws:PrincipalTag/team", "shop"), "critical"),
        (anyone("StringEquals", "kms:ViaService", "s3.eu-west-1.amazonaws.com"), "critical"),
        (anyone("StringLike", "aws:PrincipalAccount", "1234*"), "critical"),
        (anyone("ArnEquals", "aws:PrincipalArn", "arn:aws:iam::*:role/deploy"), "critical"),
        (anyone("ArnLike", "aws:SourceArn", "arn:aws:s3:::acme-*"), "critical"),
        (anyone("ArnLike", "aws:SourceArn", "arn:aws:s3:::acme-data"), None),
        (anyone("ArnLike", "AWS:PrincipalARN", f"arn:aws:iam::{OURS}:role/*"), None),
        (anyone("StringEquals", "aws:PrincipalAccount", [OURS, THEIRS]), "high"),
        (anyone("StringEquals", "aws:PrincipalOrgID", "o-a1b2c3d4e5"), None),
        (anyone("StringLike", "aws:PrincipalOrgID", "o-*"), "critical"),
        (token(GITHUB, "StringLike", "sub", "repo:acme/shop:*"), None),
        (token(GITHUB, "StringLike", "sub", "repo:acme/*"), None),
        (token(GITHUB, "StringEquals", "repository_owner_id", "42"), None),
        (token(GITHUB, "StringLike", "sub", "repo:acme*"), "critical"),
        (token(GITHUB, "StringLike", "sub", ["repo:acme/shop:*", "repo:*/shop:*"]), "critical"),
        (token(GITHUB, "StringEquals", "aud", "sts.amazonaws.com"), "critical"),
        (token("gitlab.com", "StringLike", "sub", "project_path:*:ref:main"), "critical"),
        (token("agent.buildkite.com"), "critical"),
        (token("oidc.eks.eu-west-1.amazonaws.com/id/A1", "StringLike", "sub", "system:serviceaccount:*"), None),
    ],
)
def test_whom_a_new_role_trusts(here, values, severity):
    assert weights(here, resource("aws_iam_role.a", planned=values)) == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("grant", "admin"),
    [
        ({"Action": "IAM:*", "Resource": "*"}, True),
        ({"Action": "i*", "Resource": "arn:aws:iam::*"}, True),
        ({"Action": "iam:*", "Resource": f"arn:aws:iam::{OURS}:role/app"}, True),
        ({"Action": "iam:Put*", "Resource": f"arn:aws:iam::{OURS}:role/*"}, True),
        ({"Action": "iam:AttachUserPolicy", "Resource": "*"}, True),
        ({"Action": "*", "Resource": "*", "Condition": {"IpAddress": {"aws:SourceIp": "10.0.0.0/8"}}}, True),
        ({"NotAction": "s3:*", "Resource": "*"}, True),
        ({"Action": ["iam:Get*", "iam:List*", "iam:PassRole"], "Resource": "*"}, False),
        ({"Action": "iam:CreateAccessKey", "Resource": "arn:aws:iam::*:user/${aws:username}"}, False),
        ({"Action": "*", "Resource": "arn:aws:s3:::acme-data/*"}, False),
    ],
)
def test_what_is_administration(here, grant, admin):
    assert weights(here, resource("aws_iam_policy.a", planned={"policy": document(grant)})) == ["critical"] * admin


def test_an_account_is_ours_if_the_state_trusts_it_or_the_policy_lists_it(here):
    theirs = trust({"AWS": THEIRS})
    new = resource("aws_iam_role.new", planned=theirs)
    assert weights(here, new, resource("aws_iam_role.old", live=theirs)) == []
    assert f"{THEIRS} is not one of this stack's accounts" in here.check(plan(HOME, new)).only["summary"]
    assert weights(here, new, policy=f"accounts: [{THEIRS}]") == []


def test_neither_drift_nor_an_import_makes_an_account_ours(here):
    theirs = trust({"AWS": THEIRS})
    new = resource("aws_iam_role.new", planned=theirs)
    for old in (
        resource("aws_iam_role.old", trust({"AWS": OURS}), theirs),
        resource("aws_iam_role.old", live=theirs, importing={}),
    ):
        assert [one["address"] for one in here.check(plan(HOME, new, old)).findings] == [
            "aws_iam_role.old",
            "aws_iam_role.new",
        ][:: 1 if old["drift"] else -1]


def test_an_account_that_is_mistyped_is_refused(here):
    result = here.check(plan(HOME), policy="accounts: [1234]")
    assert (result.exit, "12 digits" in result.stderr) == (2, True)


@pytest.mark.parametrize(("principal", "found"), [(THEIRS, ["high"]), (OURS, []), ("s3.amazonaws.com", [])])
def test_a_grant_that_is_no_document(here, principal, found):
    values = {"function_name": UNKNOWN, "principal": principal}
    assert weights(here, resource("aws_lambda_permission.a", planned=values)) == found


@pytest.mark.parametrize(
    ("member", "found"),
    [
        ("serviceAccount:app@acme-shop.iam.gserviceaccount.com", []),
        ("serviceAccount:service-42@gcp-sa-pubsub.iam.gserviceaccount.com", []),
        ("serviceAccount:app@elsewhere.iam.gserviceaccount.com", ["high"]),
        ("group:shop@acme.example", []),
        ("domain:elsewhere.example", ["high"]),
        ("user:someone@gmail.com", ["high"]),
    ],
)
def test_a_google_member_on_a_new_bucket(here, member, found):
    known = resource("google_project_iam_member.a", live={"project": "acme-shop", "member": "group:ops@acme.example"})
    grant = resource("google_storage_bucket_iam_member.a", planned={"bucket": UNKNOWN, "member": member})
    assert weights(here, known, grant) == found


@pytest.mark.parametrize(("peer", "found"), [("0.0.0.0/0", ["critical"]), ("10.0.0.0/8", [])])
def test_an_import_is_judged_like_a_new_object(here, peer, found):
    assert weights(here, resource("aws_security_group.a", live={"ingress": [rule(22, peer)]}, importing={})) == found


@pytest.mark.parametrize(("action", "found"), [("*", ["critical"]), ("s3:GetObject", [])])
def test_a_policy_that_is_attached_is_weighed_by_its_document(here, action, found):
    arn = f"arn:aws:iam::{OURS}:policy/admin"
    policy = resource("aws_iam_policy.a", live={"arn": arn, "policy": document({"Action": action, "Resource": "*"})})
    assert (
        weights(
            here, policy, resource("aws_iam_role_policy_attachment.a", planned={"role": UNKNOWN, "policy_arn": arn})
        )
        == found
    )


PROJECT = resource("google_project.home", live={"project_id": "acme-prod", "number": "111"})


@pytest.mark.parametrize(
    ("member", "outside"),
    [
        ("group:devs@acme.com", False),
        ("serviceAccount:acme-prod@appspot.gserviceaccount.com", False),
        ("serviceAccount:other@appspot.gserviceaccount.com", True),
        ("serviceAccount:other.svc.id.goog[shop/web]", True),
        ("projectViewer:acme-prod", False),
        ("projectViewer:other", True),
        ("serviceAccount:111-compute@developer.gserviceaccount.com", False),
        ("serviceAccount:999-compute@developer.gserviceaccount.com", True),
        ("principalSet://iam.googleapis.com/projects/999/locations/global/workloadIdentityPools/p/*", True),
    ],
)
def test_each_way_to_name_another_google_project(here, member, outside):
    bucket = resource("google_storage_bucket.new", planned={"name": "new"})
    grant = resource(
        "google_storage_bucket_iam_member.a", planned={"bucket": "new", "role": "roles/viewer", "member": member}
    )
    assert weights(here, PROJECT, bucket, grant) == ["high"] * outside


@pytest.mark.parametrize(
    ("account", "role", "found"),
    [
        ("new", "roles/logging.logWriter", []),
        ("old", "roles/logging.logWriter", ["high"]),
        ("new", "roles/owner", ["critical"]),
    ],
)
def test_a_new_service_account_may_get_a_narrow_role_on_the_project(here, account, role, found):
    member = f"serviceAccount:{account}@acme-prod.iam.gserviceaccount.com"
    grant = resource("google_project_iam_member.a", planned={"project": "acme-prod", "role": role, "member": member})
    assert weights(here, PROJECT, resource("google_service_account.new", planned={"account_id": "new"}), grant) == found


@pytest.mark.parametrize(("organization", "found"), [("o-ourown1234", []), ("o-stranger12", ["high"])])
def test_another_organization(here, organization, found):
    known = resource("aws_organizations_organization.own", live={"id": "o-ourown1234"})
    role = resource("aws_iam_role.a", planned=anyone("StringEquals", "aws:PrincipalOrgID", organization))
    assert weights(here, known, role) == found


@pytest.mark.parametrize(
    ("limit", "found"),
    [
        ({}, ["critical"]),
        ({"source_account": OURS}, []),
        ({"source_arn": f"arn:aws:sns:us-east-1:{THEIRS}:t"}, ["high"]),
    ],
)
def test_a_function_that_anyone_may_call(here, limit, found):
    permission = resource("aws_lambda_permission.a", planned={"function_name": "f", "principal": "*", **limit})
    assert weights(here, resource("aws_lambda_function.f", planned={"function_name": "f"}), permission) == found


@pytest.mark.parametrize(
    ("limit", "found"), [({}, ["critical"]), ({"attribute_condition": "assertion.repository_owner == 'acme'"}, [])]
)
def test_a_google_pool_that_takes_anyones_token(here, limit, found):
    values = {"oidc": [{"issuer_uri": f"https://{GITHUB}"}], **limit}
    assert weights(here, resource("google_iam_workload_identity_pool_provider.a", planned=values)) == found


def test_a_role_for_one_service_account_of_a_new_cluster(here):
    code = """
    resource "aws_iam_openid_connect_provider" "eks" {}
    resource "aws_iam_role" "a" {
      assume_role_policy = jsonencode({ Statement = [{
        Effect    = "Allow"
        Action    = "sts:AssumeRoleWithWebIdentity"
        Principal = { Federated = aws_iam_openid_connect_provider.eks.arn }
        Condition = { StringEquals = {
          "${replace(aws_iam_openid_connect_provider.eks.arn, "/^.*provider//", "")}:sub" = "system:serviceaccount:a:b"
        } }
      }] })
    }
    """
    issuer = resource("aws_iam_openid_connect_provider.eks", planned={"arn": UNKNOWN})
    role = resource("aws_iam_role.a", planned={"assume_role_policy": UNKNOWN}, code={"assume_role_policy": {}})
    assert weights(here, issuer, role, code=code) == []
    assert weights(here, issuer, role, code=code.replace(":sub", ":aud")) == ["critical"]
