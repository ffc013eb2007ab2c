output "arn" {
  value = try(aws_lambda_function.this[0].arn, "")
}

output "role_arn" {
  value = module.role.arn
}
