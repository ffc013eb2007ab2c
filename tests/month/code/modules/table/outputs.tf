output "arn" {
  value = try(aws_dynamodb_table.this[0].arn, "")
}

output "name" {
  value = try(aws_dynamodb_table.this[0].id, "")
}
