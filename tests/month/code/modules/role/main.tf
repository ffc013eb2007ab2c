data "aws_partition" "current" {}

locals {
  issuer     = "token.actions.githubusercontent.com"
  has_inline = var.create && length(var.statements) + length(var.documents) > 0

  attachments = merge(
    var.policies,
    { for name in var.managed_policies : name => format("arn:%s:iam::aws:policy/%s", data.aws_partition.current.partition, name) },
  )
}

data "aws_iam_policy_document" "trust" {
  count = var.create ? 1 : 0

  dynamic "statement" {
    for_each = length(var.services) > 0 ? [1] : []

    content {
      sid     = "Services"
      actions = ["sts:AssumeRole"]

      principals {
        type        = "Service"
        identifiers = [for service in var.services : "${service}.${data.aws_partition.current.dns_suffix}"]
      }
    }
  }

  dynamic "statement" {
    for_each = length(var.trusted) > 0 ? [var.trusted] : []

    content {
      sid     = "Principals"
      actions = ["sts:AssumeRole"]

      principals {
        type        = "AWS"
        identifiers = statement.value
      }

      dynamic "condition" {
        for_each = var.trust_conditions

        content {
          test     = condition.value.test
          variable = condition.value.variable
          values   = condition.value.values
        }
      }
    }
  }

  dynamic "statement" {
    for_each = var.github == null ? [] : [var.github]

    content {
      sid     = "Workflows"
      actions = ["sts:AssumeRoleWithWebIdentity"]

      principals {
        type        = "Federated"
        identifiers = [statement.value.provider_arn]
      }

      condition {
        test     = "StringEquals"
        variable = "${local.issuer}:aud"
        values   = ["sts.amazonaws.com"]
      }

      condition {
        test     = "StringLike"
        variable = "${local.issuer}:sub"
        values   = formatlist("repo:%s", statement.value.subjects)
      }
    }
  }
}

resource "aws_iam_role" "this" {
  count = var.create ? 1 : 0

  name                 = var.name
  description          = var.description
  max_session_duration = var.session_seconds
  assume_role_policy   = data.aws_iam_policy_document.trust[0].json
  tags                 = var.tags
}

data "aws_iam_policy_document" "inline" {
  count = local.has_inline ? 1 : 0

  source_policy_documents = var.documents

  dynamic "statement" {
    for_each = var.statements

    content {
      sid         = try(statement.value.sid, null)
      effect      = try(statement.value.effect, "Allow")
      actions     = try(statement.value.actions, null)
      not_actions = try(statement.value.not_actions, null)
      resources   = try(statement.value.resources, ["*"])
    }
  }
}

resource "aws_iam_role_policy" "this" {
  count = local.has_inline ? 1 : 0

  name   = "inline"
  role   = aws_iam_role.this[0].id
  policy = data.aws_iam_policy_document.inline[0].json
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each = { for key, arn in local.attachments : key => arn if var.create }

  role       = aws_iam_role.this[0].name
  policy_arn = each.value
}
