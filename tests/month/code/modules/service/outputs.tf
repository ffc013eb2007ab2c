output "arn" {
  value = try(aws_ecs_service.this[0].id, "")
}

output "role_arn" {
  value = module.role.arn
}
