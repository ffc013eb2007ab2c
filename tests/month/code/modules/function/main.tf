resource "aws_cloudwatch_log_group" "this" {
  count = var.create ? 1 : 0

  name              = "/aws/lambda/${var.name}"
  retention_in_days = 90
  tags              = var.tags
}

data "aws_iam_policy_document" "logs" {
  count = var.create ? 1 : 0

  statement {
    sid       = "Logs"
    actions   = ["logs:CreateLogStream", "logs:PutLogEvents"]
    resources = [for arn in aws_cloudwatch_log_group.this[*].arn : "${arn}:*"]
  }
}

module "role" {
  source = "../role"

  create     = var.create
  name       = var.name
  services   = ["lambda"]
  statements = var.statements
  documents  = concat(data.aws_iam_policy_document.logs[*].json, var.documents)
  tags       = var.tags
}

resource "aws_lambda_function" "this" {
  count = var.create ? 1 : 0

  function_name    = var.name
  description      = var.description
  role             = module.role.arn
  runtime          = "python3.12"
  handler          = "main.handle"
  filename         = var.package
  source_code_hash = filebase64sha256(var.package)
  memory_size      = var.memory
  timeout          = var.timeout
  tags             = var.tags

  dynamic "environment" {
    for_each = length(keys(var.environment)) > 0 ? [var.environment] : []

    content {
      variables = environment.value
    }
  }
}

resource "aws_lambda_permission" "this" {
  for_each = { for key, caller in var.callers : key => caller if var.create }

  statement_id  = each.key
  function_name = aws_lambda_function.this[0].function_name
  action        = try(each.value.action, "lambda:InvokeFunction")
  principal     = try(each.value.principal, format("%s.amazonaws.com", try(each.value.service, "")))
  source_arn    = try(each.value.source_arn, null)
}
