data "aws_caller_identity" "current" {}

locals {
  has_policy = var.create && (var.require_tls || var.attach_policy)
}

resource "aws_s3_bucket" "this" {
  count = var.create ? 1 : 0

  bucket = var.name
  tags   = var.tags
}

resource "aws_s3_bucket_public_access_block" "this" {
  count = var.create ? 1 : 0

  bucket                  = aws_s3_bucket.this[0].id
  block_public_acls       = lookup(var.public_access, "block_acls", true)
  ignore_public_acls      = lookup(var.public_access, "block_acls", true)
  block_public_policy     = lookup(var.public_access, "block_policy", true)
  restrict_public_buckets = lookup(var.public_access, "block_policy", true)
}

resource "aws_s3_bucket_versioning" "this" {
  count = var.create ? 1 : 0

  bucket = aws_s3_bucket.this[0].id

  versioning_configuration {
    status = var.versioned ? "Enabled" : "Suspended"
  }
}

resource "aws_s3_bucket_server_side_encryption_configuration" "this" {
  count = var.create ? 1 : 0

  bucket = aws_s3_bucket.this[0].id

  rule {
    apply_server_side_encryption_by_default {
      sse_algorithm     = var.key_arn == null ? "AES256" : "aws:kms"
      kms_master_key_id = var.key_arn
    }
  }
}

data "aws_iam_policy_document" "tls" {
  count = var.create && var.require_tls ? 1 : 0

  statement {
    sid       = "OnlyTls"
    effect    = "Deny"
    actions   = ["s3:*"]
    resources = [aws_s3_bucket.this[0].arn, "${aws_s3_bucket.this[0].arn}/*"]

    principals {
      type        = "*"
      identifiers = ["*"]
    }

    condition {
      test     = "Bool"
      variable = "aws:SecureTransport"
      values   = ["false"]
    }
  }
}

data "aws_iam_policy_document" "whole" {
  count = local.has_policy ? 1 : 0

  source_policy_documents = compact([
    var.require_tls ? data.aws_iam_policy_document.tls[0].json : "",
    var.attach_policy ? var.policy : "",
  ])
}

locals {
  # A caller cannot name the bucket in the policy that it passes in, so it writes placeholders.
  policy = local.has_policy ? replace(
    replace(data.aws_iam_policy_document.whole[0].json, "@BUCKET@", aws_s3_bucket.this[0].arn),
    "@ACCOUNT@", data.aws_caller_identity.current.account_id
  ) : null
}

resource "aws_s3_bucket_policy" "this" {
  count = local.has_policy ? 1 : 0

  bucket = aws_s3_bucket.this[0].id
  policy = local.policy

  depends_on = [aws_s3_bucket_public_access_block.this]
}
