output "arn" {
  value = try(aws_kms_key.this[0].arn, "")
}
