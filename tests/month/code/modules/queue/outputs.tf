output "arn" {
  value = try(aws_sqs_queue.this[0].arn, "")
}

output "name" {
  value = try(aws_sqs_queue.this[0].name, "")
}

output "url" {
  value = try(aws_sqs_queue.this[0].url, "")
}
