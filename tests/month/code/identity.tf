resource "aws_iam_openid_connect_provider" "github" {
  url             = "https://token.actions.githubusercontent.com"
  client_id_list  = ["sts.amazonaws.com"]
  thumbprint_list = ["ffffffffffffffffffffffffffffffffffffffff"]
  tags            = local.tags
}

resource "aws_iam_policy" "guardrails" {
  name = "${local.name}-guardrails"
  tags = local.tags

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Sid      = "KeepTaxRecordsPrivate"
      Effect   = "Deny"
      Action   = "s3:*"
      Resource = "${module.invoices.arn}/tax/*"
    }]
  })
}

data "aws_iam_policy_document" "support" {
  statement {
    sid       = "Invoices"
    actions   = ["s3:GetObject", "s3:ListBucket"]
    resources = [module.invoices.arn, "${module.invoices.arn}/*"]
  }

  statement {
    sid       = "Events"
    actions   = ["sns:GetTopicAttributes", "sns:ListSubscriptionsByTopic"]
    resources = [aws_sns_topic.events.arn]
  }
}

resource "aws_iam_policy" "support" {
  name   = "${local.name}-support"
  policy = data.aws_iam_policy_document.support.json
  tags   = local.tags
}

module "support_role" {
  source = "./modules/role"

  name        = "${local.name}-support"
  description = "Answers customers"
  trusted     = [local.root]

  policies = {
    support    = aws_iam_policy.support.arn
    guardrails = aws_iam_policy.guardrails.arn
  }

  tags = local.tags
}

module "deploy_role" {
  source = "./modules/role"

  name = "${local.name}-deploy"

  github = {
    provider_arn = aws_iam_openid_connect_provider.github.arn
    subjects     = ["acme/shop:ref:refs/heads/main"]
  }

  statements = [
    { sid = "Release", actions = ["ecs:DescribeServices", "ecs:UpdateService"], resources = [module.api.arn] },
  ]

  tags = local.tags
}
