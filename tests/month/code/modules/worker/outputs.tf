output "queue_arn" {
  value = module.queue.arn
}

output "role_arn" {
  value = module.function.role_arn
}
