module "container" {
  source   = "./container"
  for_each = { for name, container in var.containers : name => container if var.create }

  name        = each.key
  image       = each.value.image
  memory      = try(each.value.memory, var.container_defaults.memory, 128)
  essential   = try(each.value.essential, true)
  port        = try(each.value.port, null)
  user        = try(each.value.user, var.container_defaults.user, null)
  privileged  = try(each.value.privileged, var.container_defaults.privileged, false)
  environment = merge(try(var.container_defaults.environment, {}), try(each.value.environment, {}))
}

module "role" {
  source = "../role"

  create     = var.create
  name       = "${var.name}-task"
  services   = ["ecs-tasks"]
  statements = var.statements
  documents  = var.documents
  tags       = var.tags
}

resource "aws_ecs_task_definition" "this" {
  count = var.create ? 1 : 0

  family                = var.name
  network_mode          = "awsvpc"
  task_role_arn         = module.role.arn
  container_definitions = jsonencode([for container in module.container : container.definition])
  tags                  = var.tags
}

resource "aws_ecs_service" "this" {
  count = var.create ? 1 : 0

  name            = var.name
  cluster         = var.cluster_arn
  task_definition = aws_ecs_task_definition.this[0].arn
  desired_count   = var.replicas
  tags            = var.tags

  network_configuration {
    subnets         = var.subnet_ids
    security_groups = var.security_groups
  }
}
