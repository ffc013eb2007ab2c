locals {
  timeout = try(var.settings.timeout, 10)

  consume = {
    sid       = "Consume"
    actions   = ["sqs:DeleteMessage", "sqs:GetQueueAttributes", "sqs:ReceiveMessage"]
    resources = [module.queue.arn]
  }
}

module "queue" {
  source = "../queue"

  name               = var.name
  visibility_seconds = local.timeout * 6
  statements         = var.queue_statements
  tags               = var.tags
}

module "function" {
  source = "../function"

  name        = var.name
  description = try(var.settings.description, null)
  package     = var.package
  memory      = try(var.settings.memory, 128)
  timeout     = local.timeout
  environment = merge({ QUEUE_URL = module.queue.url }, try(var.settings.environment, {}))
  statements  = concat([local.consume], var.statements)
  tags        = var.tags
}
