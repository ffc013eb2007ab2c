module "data_key" {
  source = "./modules/key"

  alias       = "${local.name}-data"
  description = "Orders and uploads"
  users       = [module.support_role.arn]

  tags = local.tags
}

data "aws_iam_policy_document" "uploads" {
  statement {
    sid       = "SupportReads"
    actions   = ["s3:GetObject", "s3:GetObjectTagging"]
    resources = ["@BUCKET@/originals/*"]

    principals {
      type        = "AWS"
      identifiers = [module.support_role.arn]
    }
  }
}

module "uploads" {
  source = "./modules/bucket"

  name          = "acme-${local.name}-uploads"
  key_arn       = module.data_key.arn
  attach_policy = true
  policy        = data.aws_iam_policy_document.uploads.json

  tags = local.tags
}

module "invoices" {
  source = "./modules/bucket"

  name = "acme-${local.name}-invoices"

  tags = merge(local.tags, { Retention = "long" })
}

module "orders_table" {
  source = "./modules/table"

  name     = "${local.name}-orders"
  hash_key = "order"

  tags = local.tags
}

module "carts_table" {
  source = "./modules/table"

  name      = "${local.name}-carts"
  hash_key  = "customer"
  capacity  = { read = 10, write = 5 }
  protected = false

  tags = local.tags
}
