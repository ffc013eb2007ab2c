output "vpc_id" {
  value = local.vpc_id
}

output "subnet_ids" {
  value = aws_subnet.this[*].id
}
