output "arn" {
  value = try(aws_s3_bucket.this[0].arn, "")
}

output "name" {
  value = try(aws_s3_bucket.this[0].id, "")
}
