locals {
  fields = {
    name                   = var.name
    image                  = var.image
    memory                 = var.memory
    essential              = var.essential
    user                   = var.user
    privileged             = var.privileged
    readonlyRootFilesystem = true
    portMappings           = var.port == null ? null : [{ containerPort = var.port, hostPort = var.port, protocol = "tcp" }]
    environment            = [for name, value in var.environment : { name = name, value = value }]
  }

  definition = { for field, value in local.fields : field => value if value != null }
}
