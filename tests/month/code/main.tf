data "aws_caller_identity" "current" {}
data "aws_partition" "current" {}

locals {
  name      = "shop"
  account   = data.aws_caller_identity.current.account_id
  partition = data.aws_partition.current.partition
  root      = format("arn:%s:iam::%s:root", local.partition, local.account)

  tags = {
    Project = local.name
    Stage   = "production"
  }
}
