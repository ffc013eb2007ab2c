resource "aws_ecr_repository" "api" {
  name                 = "${local.name}/api"
  image_tag_mutability = "IMMUTABLE"
  tags                 = local.tags
}

resource "aws_ecr_repository_policy" "api" {
  repository = aws_ecr_repository.api.name
  policy = templatefile("${path.module}/templates/registry.json.tftpl", {
    pullers = [module.support_role.arn]
    pushers = [module.deploy_role.arn]
  })
}

resource "aws_ecs_cluster" "main" {
  name = local.name
  tags = local.tags
}

module "api" {
  source = "./modules/service"

  name            = "${local.name}-api"
  cluster_arn     = aws_ecs_cluster.main.arn
  subnet_ids      = module.network.subnet_ids
  security_groups = [module.api_group.id]
  replicas        = 2

  container_defaults = { user = "1000" }

  containers = {
    api = {
      image       = "${aws_ecr_repository.api.repository_url}:2.7.0"
      memory      = 768
      port        = 8080
      environment = { ORDERS_QUEUE = module.orders_queue.name }
    }
    metrics = {
      image     = "registry.example.com/metrics:0.9"
      essential = false
    }
  }

  statements = [
    {
      sid       = "Tables"
      actions   = ["dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:Query"]
      resources = [module.orders_table.arn, module.carts_table.arn]
    },
    { sid = "Orders", actions = ["sqs:SendMessage"], resources = [module.orders_queue.arn] },
    { sid = "Uploads", actions = ["s3:PutObject"], resources = ["${module.uploads.arn}/originals/*"] },
  ]

  tags = local.tags
}
