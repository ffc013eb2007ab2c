data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  owner = "arn:${data.aws_partition.current.partition}:iam::${data.aws_caller_identity.current.account_id}:root"

  audiences = {
    Owner = { actions = ["kms:*"], arns = [local.owner] }
    Users = { actions = ["kms:Decrypt", "kms:DescribeKey", "kms:GenerateDataKey"], arns = var.users }
  }
}

data "aws_iam_policy_document" "this" {
  count = var.create ? 1 : 0

  source_policy_documents   = var.source_documents
  override_policy_documents = var.override_documents

  dynamic "statement" {
    for_each = { for sid, audience in local.audiences : sid => audience if length(audience.arns) > 0 }

    content {
      sid       = statement.key
      actions   = statement.value.actions
      resources = ["*"]

      principals {
        type        = "AWS"
        identifiers = statement.value.arns
      }
    }
  }
}

resource "aws_kms_key" "this" {
  count = var.create ? 1 : 0

  description         = coalesce(var.description, var.alias)
  enable_key_rotation = var.rotate
  policy              = one(data.aws_iam_policy_document.this[*].json)
  tags                = var.tags
}

resource "aws_kms_alias" "this" {
  count = var.create ? 1 : 0

  name          = "alias/${var.alias}"
  target_key_id = aws_kms_key.this[0].key_id
}
