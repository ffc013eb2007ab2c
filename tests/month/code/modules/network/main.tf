locals {
  vpc_id = try(aws_vpc.this[0].id, "")
}

resource "aws_vpc" "this" {
  count = var.create ? 1 : 0

  cidr_block = var.cidr
  tags       = merge({ Name = var.name }, var.tags)
}

resource "aws_subnet" "this" {
  count = var.create ? length(var.subnets) : 0

  vpc_id            = local.vpc_id
  cidr_block        = var.subnets[count.index]
  availability_zone = element(var.zones, count.index)
  tags              = merge({ Name = format("%s-%02d", var.name, count.index + 1) }, var.tags)
}

resource "aws_network_acl" "this" {
  count = var.create ? 1 : 0

  vpc_id     = local.vpc_id
  subnet_ids = aws_subnet.this[*].id
  tags       = merge({ Name = var.name }, var.tags)
}

resource "aws_network_acl_rule" "inbound" {
  count = var.create ? length(var.inbound) : 0

  network_acl_id = aws_network_acl.this[0].id
  egress         = false
  rule_number    = var.inbound[count.index]["number"]
  rule_action    = lookup(var.inbound[count.index], "action", "allow")
  protocol       = lookup(var.inbound[count.index], "protocol", "tcp")
  cidr_block     = lookup(var.inbound[count.index], "cidr", "0.0.0.0/0")
  from_port      = lookup(var.inbound[count.index], "from", null)
  to_port        = try(var.inbound[count.index]["to"], var.inbound[count.index]["from"], null)
}

resource "aws_network_acl_rule" "outbound" {
  count = var.create ? 1 : 0

  network_acl_id = aws_network_acl.this[0].id
  egress         = true
  rule_number    = 100
  rule_action    = "allow"
  protocol       = "tcp"
  cidr_block     = "0.0.0.0/0"
  from_port      = 443
  to_port        = 65535
}
