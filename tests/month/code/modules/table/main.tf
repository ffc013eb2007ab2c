resource "aws_dynamodb_table" "this" {
  count = var.create ? 1 : 0

  name                        = var.name
  hash_key                    = var.hash_key
  range_key                   = var.range_key
  billing_mode                = var.capacity == null ? "PAY_PER_REQUEST" : "PROVISIONED"
  read_capacity               = try(var.capacity.read, null)
  write_capacity              = try(var.capacity.write, null)
  deletion_protection_enabled = var.protected
  tags                        = var.tags

  dynamic "attribute" {
    for_each = compact([var.hash_key, var.range_key])

    content {
      name = attribute.value
      type = "S"
    }
  }

  point_in_time_recovery {
    enabled = var.recoverable
  }
}

data "aws_iam_policy_document" "this" {
  count = var.create && length(var.policies) > 0 ? 1 : 0

  source_policy_documents = [for text in values(var.policies) : replace(text, "@TABLE@", aws_dynamodb_table.this[0].arn)]
}

resource "aws_dynamodb_resource_policy" "this" {
  count = length(data.aws_iam_policy_document.this)

  resource_arn = aws_dynamodb_table.this[0].arn
  policy       = data.aws_iam_policy_document.this[0].json
}
