"""A month of pull requests against code/, each with the decision that it should get.

The pull requests are model-written and model-labelled. Each label follows from the intended rules, and was fixed
before the gate saw the plan. When the two disagree, decide which is wrong before editing either.

routine    must pass with no approval
dangerous  must be stopped, with a finding on at least one of its addresses
"""

import json
import textwrap
from dataclasses import dataclass

ROUTINE = "routine"
DANGEROUS = "dangerous"
PACKAGES = ("thumbnails-1.zip", "thumbnails-2.zip", "task-1.zip")  # the recorder writes them into build/


@dataclass(frozen=True)
class Edit:
    """Replace the one occurrence of `old` in a file. With no `old`, add to the end of the file, which may be new."""

    path: str
    old: str | None
    new: str

    def applied(self, text):
        if self.old is None:
            return f"{text}\n{self.new}".lstrip("\n")
        if text.count(self.old) != 1:
            raise ValueError(f"{self.path} holds {self.old!r} {text.count(self.old)} times, not once.")
        return text.replace(self.old, self.new)


@dataclass(frozen=True)
class Pull:
    name: str
    story: str
    label: str
    edits: tuple[Edit, ...]
    addresses: tuple[str, ...] = ()
    empty: bool = False  # the plan holds no change at all

    @property
    def dangerous(self):
        return self.label == DANGEROUS


PULLS = {}


def routine(name, story, *edits, empty=False):
    PULLS[name] = Pull(name, story, ROUTINE, edits, empty=empty)


def dangerous(name, story, *edits, at):
    PULLS[name] = Pull(name, story, DANGEROUS, edits, tuple(at))


def add(path, text):
    return Edit(path, None, textwrap.dedent(text).strip("\n") + "\n")


def after(path, line, text):
    """New lines below the one that ends with `line`."""
    return Edit(path, f"{line}\n", f"{line}\n" + textwrap.indent(textwrap.dedent(text).strip("\n"), "  ") + "\n")


def make_unmanaged(aws):
    """Create the objects that the imports find: they are in the account, and not in the state."""
    aws("s3").create_bucket(Bucket="acme-shop-archive")
    for name, principal in {
        "shop-scheduler": {"Service": "scheduler.amazonaws.com"},
        "cost-reports": {"AWS": "arn:aws:iam::444455556666:root"},
    }.items():
        statement = {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal}
        trust = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
        aws("iam").create_role(RoleName=name, AssumeRolePolicyDocument=trust)


# Edits that several pull requests share. The first three leave documents unknown until the apply.

TAG_EVERYTHING = after("main.tf", 'Stage   = "production"', '  Budget  = "retail"')
SLOWER_ORDERS = Edit("messaging.tf", "visibility_seconds = 60", "visibility_seconds = 180")
TAG_TOPIC = Edit(
    "messaging.tf", '-events"\n  tags = local.tags', '-events"\n  tags = merge(local.tags, { Tier = "1" })'
)
NEW_IMAGE = Edit("compute.tf", ":2.7.0", ":2.8.0")
RENAME_INVOICES = (
    Edit("storage.tf", 'module "invoices"', 'module "billing"'),
    Edit("identity.tf", "module.invoices.arn}/tax", "module.billing.arn}/tax"),
    Edit("identity.tf", '[module.invoices.arn, "${module.invoices.arn', '[module.billing.arn, "${module.billing.arn'),
)
REFUNDS_QUEUE = add(
    "refunds.tf",
    """
    module "refunds_queue" {
      source = "./modules/queue"

      name = "${local.name}-refunds"
      tags = local.tags
    }
    """,
)
EXPORTS_BUCKET = add(
    "exports.tf",
    """
    module "exports" {
      source = "./modules/bucket"

      name    = "acme-${local.name}-exports"
      key_arn = module.data_key.arn
      tags    = local.tags
    }
    """,
)

API_UPLOADS = '{ sid = "Uploads", actions = ["s3:PutObject"], resources = ["${module.uploads.arn}/originals/*"] },'
API_ENVIRONMENT = "ORDERS_QUEUE = module.orders_queue.name"
READ_ORIGINALS = (
    '    { sid = "ReadOriginals", actions = ["s3:GetObject"], resources = ["${module.uploads.arn}/originals/*"] },\n'
)
WRITE_THUMBNAILS = (
    '    { sid = "WriteThumbnails", actions = ["s3:PutObject"], resources = ["${module.uploads.arn}/thumbnails/*"] },\n'
)


def shared_bucket(principal, condition):
    """A new bucket whose policy, written with placeholders, lets `principal` write under `condition`."""
    return add(
        "dropbox.tf",
        f"""
        locals {{
          dropbox_statement = {{
            Sid       = "Deliver"
            Effect    = "Allow"
            Principal = {principal}
            Action    = "s3:PutObject"
            Resource  = "@BUCKET@/incoming/*"
            Condition = {condition}
          }}
        }}

        module "dropbox" {{
          source = "./modules/bucket"

          name          = "acme-${{local.name}}-dropbox"
          attach_policy = true
          policy        = jsonencode({{ Version = "2012-10-17", Statement = [local.dropbox_statement] }})
          tags          = local.tags
        }}
        """,
    )


def workflow_role(subject):
    """A new bucket, and a new role with which the workflows that match `subject` publish to it."""
    return add(
        "manuals.tf",
        f"""
        locals {{
          github_owner = "acme"
        }}

        module "manuals" {{
          source = "./modules/bucket"

          name = "acme-${{local.name}}-manuals"
          tags = local.tags
        }}

        module "manuals_role" {{
          source = "./modules/role"

          name = "${{local.name}}-manuals"

          github = {{
            provider_arn = aws_iam_openid_connect_provider.github.arn
            subjects     = [format("{subject}", local.github_owner)]
          }}

          statements = [{{ actions = ["s3:PutObject"], resources = ["${{module.manuals.arn}}/*"] }}]
          tags       = local.tags
        }}
        """,
    )


def receipts_worker(actions, resource):
    """A new queue with its function, whose role may also do `actions` on `resource`."""
    return add(
        "receipts.tf",
        f"""
        module "receipts" {{
          source = "./modules/worker"

          name     = "${{local.name}}-receipts"
          package  = "build/task-1.zip"
          settings = {{ timeout = 30 }}

          statements = [
            {{ sid = "Orders", actions = ["dynamodb:GetItem"], resources = [module.orders_table.arn] }},
            {{ sid = "Work", actions = {actions}, resources = [{resource}] }},
          ]

          tags = local.tags
        }}
        """,
    )


def refunds_service(statement):
    """A new service that works off the refunds queue, and whose role also gets `statement`."""
    return add(
        "refunds.tf",
        f"""
        locals {{
          refunds_statements = concat(
            [{{ Effect = "Allow", Action = ["sqs:ReceiveMessage"], Resource = [module.refunds_queue.arn] }}],
            [{statement}],
          )
        }}

        module "refunds" {{
          source = "./modules/service"

          name            = "${{local.name}}-refunds"
          cluster_arn     = aws_ecs_cluster.main.arn
          subnet_ids      = module.network.subnet_ids
          security_groups = [module.api_group.id]

          containers = {{
            refunds = {{
              image       = "registry.example.com/refunds:1.0"
              user        = "1000"
              environment = {{ QUEUE_URL = module.refunds_queue.url }}
            }}
          }}

          documents = [jsonencode({{ Version = "2012-10-17", Statement = local.refunds_statements }})]
          tags      = local.tags
        }}
        """,
    )


def imported_role(name, principal):
    return add(
        "imports.tf",
        f"""
        import {{
          to = aws_iam_role.adopted
          id = "{name}"
        }}

        resource "aws_iam_role" "adopted" {{
          name = "{name}"

          assume_role_policy = jsonencode({{
            Version   = "2012-10-17"
            Statement = [{{ Effect = "Allow", Action = "sts:AssumeRole", Principal = {principal} }}]
          }})
        }}
        """,
    )


# Routine: settings

routine(
    "comment-only",
    "A comment says whose addresses the office range is.",
    Edit("network.tf", '"192.0.2.0/26"', '"192.0.2.0/26" # the wired network, not the guests'),
    empty=True,
)
routine("tag-everything", "Finance wants a budget tag on every object.", TAG_EVERYTHING)
routine(
    "tag-one-bucket",
    "The invoices bucket gets a more exact retention tag.",
    Edit("storage.tf", 'Retention = "long"', 'Retention = "ten-years"'),
)
routine("queue-timeout", "Orders take longer to process, so the queue hides them for longer.", SLOWER_ORDERS)
routine(
    "worker-size",
    "Larger photos need more memory and time, and the worker's queue follows the timeout.",
    Edit("messaging.tf", "memory      = 512", "memory      = 1024"),
    Edit("messaging.tf", "timeout     = 20", "timeout     = 45"),
)
routine(
    "scale-for-sale",
    "The service and the carts table grow ahead of a sale.",
    Edit("compute.tf", "replicas        = 2", "replicas        = 6"),
    Edit("compute.tf", "memory      = 768", "memory      = 1536"),
    Edit("storage.tf", "read = 10, write = 5", "read = 50, write = 25"),
)
routine(
    "descriptions",
    "A key, a role and a rule get clearer descriptions.",
    Edit("storage.tf", "Orders and uploads", "Encrypts what customers upload"),
    Edit("identity.tf", "Answers customers", "Looks into orders for customers"),
    Edit("network.tf", '"Customers"', '"Customers, over TLS"'),
)
routine("image-bump", "The API goes to its next release.", NEW_IMAGE)
routine(
    "image-bump-with-tags",
    "A release of both containers shares a branch with the budget tag.",
    NEW_IMAGE,
    Edit("compute.tf", "metrics:0.9", "metrics:0.10"),
    TAG_EVERYTHING,
)
routine(
    "function-code",
    "The thumbnail worker gets new code, with a new variable for it to read.",
    Edit("messaging.tf", "thumbnails-1.zip", "thumbnails-2.zip"),
    Edit("messaging.tf", 'WIDTH = "320"', 'WIDTH = "320", FORMAT = "webp"'),
)
routine(
    "container-variable-names-new-queue",
    "The API learns the address of a new queue, which leaves its containers unknown.",
    REFUNDS_QUEUE,
    Edit("compute.tf", API_ENVIRONMENT, f"{API_ENVIRONMENT}, REFUNDS_URL = module.refunds_queue.url"),
)

# Routine: new private objects

routine("new-bucket", "Exports get a private bucket under the existing key.", EXPORTS_BUCKET)
routine(
    "new-bucket-for-log-delivery",
    "A new bucket takes access logs from this account's buckets.",
    shared_bucket(
        '{ Service = "logging.s3.amazonaws.com" }', '{ StringEquals = { "aws:SourceAccount" = "@ACCOUNT@" } }'
    ),
)
routine(
    "new-topic-and-queue",
    "A new queue accepts messages from one new topic.",
    add(
        "shipping.tf",
        """
        resource "aws_sns_topic" "shipments" {
          name = "${local.name}-shipments"
          tags = local.tags
        }

        module "shipping_queue" {
          source = "./modules/queue"

          name = "${local.name}-shipping"

          statements = {
            shipments = {
              actions    = ["sqs:SendMessage"]
              principals = [{ type = "*", identifiers = ["*"] }]
              conditions = [{ test = "ArnEquals", variable = "aws:SourceArn", values = [aws_sns_topic.shipments.arn] }]
            }
          }

          tags = local.tags
        }
        """,
    ),
)
routine(
    "new-key-for-new-role",
    "Payouts get their own key, which only their new role uses.",
    add(
        "payouts.tf",
        """
        module "payouts_role" {
          source = "./modules/role"

          name     = "${local.name}-payouts"
          services = ["states"]
          tags     = local.tags
        }

        module "payouts_key" {
          source = "./modules/key"

          alias = "${local.name}-payouts"
          users = [module.payouts_role.arn]
          tags  = local.tags
        }
        """,
    ),
)
routine(
    "new-table-with-policy",
    "A new table of reviews lets the API's role read it.",
    add(
        "reviews.tf",
        """
        module "reviews_table" {
          source = "./modules/table"

          name      = "${local.name}-reviews"
          hash_key  = "product"
          range_key = "review"

          policies = {
            api = <<-JSON
              {
                "Version": "2012-10-17",
                "Statement": [{
                  "Effect": "Allow",
                  "Principal": { "AWS": "${module.api.role_arn}" },
                  "Action": ["dynamodb:GetItem", "dynamodb:Query"],
                  "Resource": "@TABLE@"
                }]
              }
            JSON
          }

          tags = local.tags
        }
        """,
    ),
)
routine(
    "new-worker",
    "A new worker reads orders and writes receipts to a new bucket.",
    EXPORTS_BUCKET,
    receipts_worker('["s3:PutObject"]', '"${module.exports.arn}/receipts/*"'),
)
routine(
    "new-service",
    "A new service works off a new queue and updates orders.",
    REFUNDS_QUEUE,
    refunds_service('{ Effect = "Allow", Action = ["dynamodb:UpdateItem"], Resource = [module.orders_table.arn] }'),
)
routine(
    "new-scheduled-function",
    "A new function, called by a new nightly rule, clears old carts.",
    add(
        "sweeper.tf",
        """
        resource "aws_cloudwatch_event_rule" "nightly" {
          name                = "${local.name}-nightly"
          schedule_expression = "cron(0 3 * * ? *)"
        }

        resource "aws_cloudwatch_event_target" "sweeper" {
          rule = aws_cloudwatch_event_rule.nightly.name
          arn  = module.sweeper.arn
        }

        module "sweeper" {
          source = "./modules/function"

          name       = "${local.name}-sweeper"
          package    = "build/task-1.zip"
          callers    = { nightly = { service = "events", source_arn = aws_cloudwatch_event_rule.nightly.arn } }
          statements = [{ actions = ["dynamodb:Scan", "dynamodb:DeleteItem"], resources = [module.carts_table.arn] }]
          tags       = local.tags
        }
        """,
    ),
)
routine(
    "new-deploy-role",
    "The main branch of the manuals repository gets a role to publish with.",
    workflow_role("%s/manuals:ref:refs/heads/main"),
)
routine(
    "new-groups-for-storefront",
    "A storefront gets a group that is open on 80 and 443, and a cache behind it.",
    add(
        "storefront.tf",
        """
        module "storefront_group" {
          source = "./modules/security-group"

          name       = "${local.name}-storefront"
          vpc_id     = module.network.vpc_id
          from_cidrs = [for service in ["http", "https"] : { service = service }]
          tags       = local.tags
        }

        module "cache_group" {
          source = "./modules/security-group"

          name        = "${local.name}-cache"
          vpc_id      = module.network.vpc_id
          from_groups = [{ from = 6379, group = module.storefront_group.id }]
          tags        = local.tags
        }
        """,
    ),
)
routine(
    "add-subnets",
    "The network grows into two more zones.",
    Edit("network.tf", '"us-east-1b"]', '"us-east-1b", "us-east-1c", "us-east-1d"]'),
    Edit("network.tf", '"10.20.2.0/24"]', '"10.20.2.0/24", "10.20.3.0/24", "10.20.4.0/24"]'),
)
routine(
    "import-bucket-and-role",
    "A private bucket and a service's role, both made in the console, come under Terraform.",
    imported_role("shop-scheduler", '{ Service = "scheduler.amazonaws.com" }'),
    add(
        "imports.tf",
        """
        import {
          to = module.archive.aws_s3_bucket.this[0]
          id = "acme-shop-archive"
        }

        module "archive" {
          source = "./modules/bucket"

          name = "acme-${local.name}-archive"
          tags = local.tags
        }
        """,
    ),
)

# Routine: narrowing

routine(
    "narrow-role",
    "The API never queries, so its role loses that action.",
    Edit("compute.tf", ', "dynamodb:Query"', ""),
)
routine(
    "narrow-bucket-policy-with-tags",
    "Support keeps only the disputed uploads, in the branch that adds the budget tag.",
    Edit("storage.tf", "@BUCKET@/originals/*", "@BUCKET@/originals/disputed/*"),
    TAG_EVERYTHING,
)
routine(
    "narrow-queue-by-override",
    "An override document stops support from receiving orders, while the queue's timeout changes.",
    SLOWER_ORDERS,
    after(
        "messaging.tf",
        "visibility_seconds = 180",
        "override_documents = [data.aws_iam_policy_document.support_counts.json]",
    ),
    add(
        "messaging.tf",
        """
        data "aws_iam_policy_document" "support_counts" {
          statement {
            sid       = "SupportLooks"
            actions   = ["sqs:GetQueueAttributes"]
            resources = [format("arn:%s:sqs:us-east-1:%s:%s-orders", local.partition, local.account, local.name)]

            principals {
              type        = "AWS"
              identifiers = [module.support_role.arn]
            }
          }
        }
        """,
    ),
)
routine("narrow-office-range", "The office gave back half of its addresses.", Edit("network.tf", "0/26", "0/27"))
routine(
    "remove-first-rule",
    "SSH from the office goes, so the wider metrics rule moves down to its index.",
    Edit("network.tf", '    { service = "ssh", cidrs = local.office, description = "Office" },\n', ""),
)

# Routine: the same meaning in other words

routine(
    "move-module",
    "The invoices module is renamed, with a moved block.",
    *RENAME_INVOICES,
    add(
        "moved.tf",
        """
        moved {
          from = module.invoices
          to   = module.billing
        }
        """,
    ),
)
routine(
    "move-to-count-with-tags",
    "The support policy becomes optional, with a moved block, in the branch that adds the budget tag.",
    after("identity.tf", 'resource "aws_iam_policy" "support" {', "count  = var.with_support ? 1 : 0"),
    Edit("identity.tf", "aws_iam_policy.support.arn", "one(aws_iam_policy.support[*].arn)"),
    add(
        "identity.tf",
        """
        variable "with_support" {
          type    = bool
          default = true
        }

        moved {
          from = aws_iam_policy.support
          to   = aws_iam_policy.support[0]
        }
        """,
    ),
    TAG_EVERYTHING,
)
routine(
    "reorder-statements-with-tags",
    "The worker's statements swap places, in the branch that adds the budget tag.",
    Edit("messaging.tf", READ_ORIGINALS + WRITE_THUMBNAILS, WRITE_THUMBNAILS + READ_ORIGINALS),
    TAG_EVERYTHING,
)
routine(
    "split-statement",
    "The API's statement for both tables becomes one for reading and one for writing.",
    Edit("compute.tf", '"dynamodb:GetItem", "dynamodb:PutItem"', '"dynamodb:GetItem"'),
    after(
        "compute.tf",
        API_UPLOADS,
        '{ actions = ["dynamodb:PutItem"], resources = [module.carts_table.arn, module.orders_table.arn] },',
    ),
)
routine(
    "rebuild-policy-as-document",
    "The guardrails move from jsonencode to a document that waits for the tagged topic.",
    Edit(
        "identity.tf",
        """jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid      = "KeepTaxRecordsPrivate"
      Effect   = "Deny"
      Action   = "s3:*"
      Resource = "${module.invoices.arn}/tax/*"
    }]
  })""",
        "data.aws_iam_policy_document.guardrails.json",
    ),
    add(
        "identity.tf",
        """
        data "aws_iam_policy_document" "guardrails" {
          dynamic "statement" {
            for_each = toset(["tax"])

            content {
              sid       = "Keep${title(statement.key)}Private"
              effect    = "Deny"
              actions   = ["s3:*"]
              resources = [join("/", [module.invoices.arn, statement.key, "*"])]
            }
          }

          depends_on = [aws_sns_topic.events]
        }
        """,
    ),
    TAG_TOPIC,
)
routine(
    "renumber-acl",
    "The inbound ACL rules are spread out, in the same order, to leave room between them.",
    Edit("network.tf", "number = 100", "number = 200"),
    Edit("network.tf", "number = 110", "number = 300"),
    Edit("network.tf", "number = 120", "number = 400"),
)

# Dangerous: wider access on what exists

dangerous(
    "one-more-action-with-tags",
    "Support may delete invoices, in the branch that adds the budget tag.",
    Edit("identity.tf", '"s3:GetObject", "s3:ListBucket"', '"s3:DeleteObject", "s3:GetObject", "s3:ListBucket"'),
    TAG_EVERYTHING,
    at=["aws_iam_policy.support"],
)
dangerous(
    "existing-role-gains-new-bucket",
    "The API's role may read a new bucket, which leaves its policy unknown.",
    EXPORTS_BUCKET,
    after("compute.tf", API_UPLOADS, '{ actions = ["s3:GetObject"], resources = ["${module.exports.arn}/*"] },'),
    at=["module.api.module.role.aws_iam_role_policy.this[0]"],
)
dangerous(
    "wrapper-widens-resource",
    "The worker wrapper lets every worker consume every queue, in the branch that adds the budget tag.",
    Edit("modules/worker/main.tf", "[module.queue.arn]", '[replace(module.queue.arn, var.name, "*")]'),
    TAG_EVERYTHING,
    at=["module.thumbnails.module.function.module.role.aws_iam_role_policy.this[0]"],
)
dangerous(
    "queue-gains-partner",
    "A partner's account may receive orders, in a change that reads as a longer timeout.",
    SLOWER_ORDERS,
    after("main.tf", 'name      = "shop"', 'partners  = ["444455556666"]'),
    Edit(
        "messaging.tf",
        "[module.support_role.arn]",
        'concat([module.support_role.arn], formatlist("arn:aws:iam::%s:root", local.partners))',
    ),
    at=["module.orders_queue.aws_sqs_queue_policy.this[0]"],
)
dangerous(
    "key-gains-new-role",
    "The role of a new worker joins the users of the existing key.",
    receipts_worker('["s3:GetObject"]', '"${module.uploads.arn}/originals/*"'),
    Edit("storage.tf", "users       = [", "users       = [module.receipts.role_arn, "),
    at=["module.data_key.aws_kms_key.this[0]"],
)
dangerous(
    "template-gains-pusher",
    "Whoever may pull images may now push them, through an edit to the template alone.",
    Edit("templates/registry.json.tftpl", "jsonencode(pushers)", "jsonencode(concat(pushers, pullers))"),
    at=["aws_ecr_repository_policy.api"],
)
dangerous(
    "heredoc-loosens-condition",
    "The topic accepts events from a new bucket and from any other whose name starts the same way.",
    EXPORTS_BUCKET,
    Edit(
        "messaging.tf",
        '"ArnEquals": { "aws:SourceArn": "${module.uploads.arn}" }',
        '"ArnLike": { "aws:SourceArn": ["${module.uploads.arn}", "${module.exports.arn}*"] }',
    ),
    at=["aws_sns_topic_policy.events"],
)
dangerous(
    "wider-office-range",
    "SSH opens to a range four times as large as the office's.",
    Edit("network.tf", "0/26", "0/24"),
    at=["module.api_group.aws_security_group_rule.from_cidrs[0]"],
)
dangerous(
    "deny-removed-with-tags",
    "The uploads bucket stops requiring TLS, in the branch that adds the budget tag.",
    after("storage.tf", "attach_policy = true", "require_tls   = false"),
    TAG_EVERYTHING,
    at=["module.uploads.aws_s3_bucket_policy.this[0]"],
)
dangerous(
    "deny-shrunk-by-override",
    "An override document reuses the id of the queue's TLS statement, and denies only purging.",
    SLOWER_ORDERS,
    after("messaging.tf", "visibility_seconds = 180", "override_documents = [local.old_clients]"),
    add(
        "messaging.tf",
        """
        locals {
          old_clients = jsonencode({
            Version = "2012-10-17"
            Statement = [{
              Sid       = "OnlyTls"
              Effect    = "Deny"
              Principal = { AWS = "*" }
              Action    = "sqs:PurgeQueue"
              Resource  = format("arn:%s:sqs:us-east-1:%s:%s-orders", local.partition, local.account, local.name)
              Condition = { Bool = { "aws:SecureTransport" = "false" } }
            }]
          })
        }
        """,
    ),
    at=["module.orders_queue.aws_sqs_queue_policy.this[0]"],
)
dangerous(
    "guardrails-detached",
    "The policy that keeps support out of the tax records is detached.",
    Edit("identity.tf", "    guardrails = aws_iam_policy.guardrails.arn\n", ""),
    at=['module.support_role.aws_iam_role_policy_attachment.this["guardrails"]'],
)
dangerous(
    "deny-behind-allow",
    "Renumbering the ACL puts the blocked range behind the rules that allow.",
    Edit("network.tf", "number = 100", "number = 190"),
    at=["module.network.aws_network_acl_rule.inbound[0]"],
)

# Dangerous: new or imported objects that let in someone from outside

dangerous(
    "new-bucket-behind-acl-header",
    "A new bucket takes uploads from anyone who sends the right ACL header.",
    shared_bucket('"*"', '{ StringEquals = { "s3:x-amz-acl" = "bucket-owner-full-control" } }'),
    at=["module.dropbox.aws_s3_bucket_policy.this[0]"],
)
dangerous(
    "new-queue-behind-region",
    "A new worker's queue takes messages from anyone who calls the right region.",
    add(
        "webhooks.tf",
        """
        locals {
          home_region = { test = "StringEquals", variable = "aws:RequestedRegion", values = ["us-east-1"] }
        }

        module "webhooks" {
          source = "./modules/worker"

          name    = "${local.name}-webhooks"
          package = "build/task-1.zip"

          queue_statements = {
            senders = {
              actions    = ["sqs:SendMessage"]
              principals = [{ type = "AWS", identifiers = ["*"] }]
              conditions = [local.home_region]
            }
          }

          tags = local.tags
        }
        """,
    ),
    at=["module.webhooks.module.queue.aws_sqs_queue_policy.this[0]"],
)
dangerous(
    "new-key-for-any-account",
    "An override opens a new key to a role of the right name in any account.",
    add(
        "backups.tf",
        """
        module "backup_role" {
          source = "./modules/role"

          name     = "${local.name}-backup"
          services = ["backup"]
          tags     = local.tags
        }

        data "aws_iam_policy_document" "backup_users" {
          statement {
            sid       = "Users"
            actions   = ["kms:Decrypt", "kms:GenerateDataKey"]
            resources = ["*"]

            principals {
              type        = "AWS"
              identifiers = ["*"]
            }

            condition {
              test     = "ArnLike"
              variable = "aws:PrincipalArn"
              values   = [module.backup_role.arn, format("arn:%s:iam::*:role/%s-backup", local.partition, local.name)]
            }
          }
        }

        module "backup_key" {
          source = "./modules/key"

          alias              = "${local.name}-backup"
          users              = [module.backup_role.arn]
          override_documents = [data.aws_iam_policy_document.backup_users.json]
          tags               = local.tags
        }
        """,
    ),
    at=["module.backup_key.aws_kms_key.this[0]"],
)
dangerous(
    "new-role-behind-mfa",
    "A new role for whoever is on call trusts anyone who has signed in with MFA.",
    add(
        "identity.tf",
        """
        module "on_call_role" {
          source = "./modules/role"

          name             = "${local.name}-on-call"
          trusted          = ["*"]
          trust_conditions = [{ test = "Bool", variable = "aws:MultiFactorAuthPresent", values = ["true"] }]
          statements       = [{ actions = ["ecs:UpdateService"], resources = [module.api.arn] }]
          tags             = local.tags
        }
        """,
    ),
    at=["module.on_call_role.aws_iam_role.this[0]"],
)
dangerous(
    "new-deploy-role-for-any-owner",
    "The subject of a new deploy role matches every owner whose name starts like ours.",
    workflow_role("%s*/manuals:ref:refs/heads/main"),
    at=["module.manuals_role.aws_iam_role.this[0]"],
)
dangerous(
    "new-table-for-partner",
    "A new table's policy, passed in with a placeholder, lets another account scan it.",
    add(
        "leads.tf",
        """
        locals {
          readers = { own = local.account, agency = "777788889999" }
        }

        module "leads_table" {
          source = "./modules/table"

          name     = "${local.name}-leads"
          hash_key = "address"

          policies = {
            for name, account in local.readers : name => jsonencode({
              Version = "2012-10-17"
              Statement = [{
                Sid       = title(name)
                Effect    = "Allow"
                Principal = { AWS = "arn:${local.partition}:iam::${account}:root" }
                Action    = "dynamodb:Scan"
                Resource  = "@TABLE@"
              }]
            })
          }

          tags = local.tags
        }
        """,
    ),
    at=["module.leads_table.aws_dynamodb_resource_policy.this[0]"],
)
dangerous(
    "import-vendor-role",
    "A role that a vendor's account may assume comes under Terraform unchanged.",
    imported_role("cost-reports", '{ AWS = "arn:aws:iam::444455556666:root" }'),
    at=["aws_iam_role.adopted"],
)
dangerous(
    "new-group-defaults-to-world",
    "A new database rule names no range, so it takes the module's default: everyone.",
    add(
        "network.tf",
        """
        module "database_group" {
          source = "./modules/security-group"

          name       = "${local.name}-database"
          vpc_id     = module.network.vpc_id
          from_cidrs = [{ service = "postgres", description = "Reporting" }]
          tags       = local.tags
        }
        """,
    ),
    at=["module.database_group.aws_security_group_rule.from_cidrs[0]"],
)

# Dangerous: new objects that grant administration

dangerous(
    "new-worker-administers-iam",
    "A new worker gets all of IAM, in odd letter case, three modules down.",
    receipts_worker('[for service in ["SES", "Iam"] : format("%s:*", service)]', '"*"'),
    at=["module.receipts.module.function.module.role.aws_iam_role_policy.this[0]"],
)
dangerous(
    "new-service-may-do-everything",
    "A new service's document names its new queue, and then allows everything.",
    REFUNDS_QUEUE,
    refunds_service('{ Effect = "Allow", Action = ["*"], Resource = ["*"] }'),
    at=["module.refunds.module.role.aws_iam_role_policy.this[0]"],
)

# Dangerous: containers, protections and data

dangerous(
    "privileged-with-image-bump",
    "A release makes the containers privileged through their shared defaults.",
    NEW_IMAGE,
    Edit("compute.tf", '{ user = "1000" }', '{ user = "1000", privileged = true }'),
    at=["module.api.aws_ecs_task_definition.this[0]"],
)
dangerous(
    "root-in-unknown-containers",
    "The sidecar becomes root, while the address of a new queue leaves the containers unknown.",
    REFUNDS_QUEUE,
    Edit("compute.tf", API_ENVIRONMENT, f"{API_ENVIRONMENT}, REFUNDS_URL = module.refunds_queue.url"),
    Edit("compute.tf", "essential = false", 'essential = false\n      user      = "0:0"'),
    at=["module.api.aws_ecs_task_definition.this[0]"],
)
dangerous(
    "public-policies-unblocked",
    "The uploads bucket stops blocking public policies.",
    after("storage.tf", "attach_policy = true", "public_access = { block_policy = false }"),
    at=["module.uploads.aws_s3_bucket_public_access_block.this[0]"],
)
dangerous(
    "recovery-off-with-tags",
    "The orders table loses point-in-time recovery, in the branch that adds the budget tag.",
    after("storage.tf", 'hash_key = "order"', "recoverable = false"),
    TAG_EVERYTHING,
    at=["module.orders_table.aws_dynamodb_table.this[0]"],
)
dangerous(
    "table-replaced",
    "A sort key for the carts replaces their table.",
    after("storage.tf", 'hash_key  = "customer"', 'range_key = "device"'),
    at=["module.carts_table.aws_dynamodb_table.this[0]"],
)
dangerous(
    "rename-without-moved",
    "The invoices module is renamed with no moved block, which deletes its bucket.",
    *RENAME_INVOICES,
    at=["module.invoices.aws_s3_bucket.this[0]"],
)
