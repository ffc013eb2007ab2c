locals {
  id    = try(aws_security_group.this[0].id, "")
  ports = { http = 80, https = 443, postgres = 5432, redis = 6379, ssh = 22, none = null }
}

resource "aws_security_group" "this" {
  count = var.create ? 1 : 0

  name   = var.name
  vpc_id = var.vpc_id
  tags   = merge({ Name = var.name }, var.tags)
}

resource "aws_security_group_rule" "from_cidrs" {
  count = var.create ? length(var.from_cidrs) : 0

  security_group_id = local.id
  type              = "ingress"
  protocol          = lookup(var.from_cidrs[count.index], "protocol", "tcp")
  description       = lookup(var.from_cidrs[count.index], "description", null)
  cidr_blocks       = compact(split(",", lookup(var.from_cidrs[count.index], "cidrs", join(",", var.default_cidrs))))

  from_port = lookup(var.from_cidrs[count.index], "from", local.ports[lookup(var.from_cidrs[count.index], "service", "none")])
  to_port   = lookup(var.from_cidrs[count.index], "to", local.ports[lookup(var.from_cidrs[count.index], "service", "none")])
}

resource "aws_vpc_security_group_ingress_rule" "from_groups" {
  count = var.create ? length(var.from_groups) : 0

  security_group_id            = local.id
  referenced_security_group_id = var.from_groups[count.index]["group"]
  ip_protocol                  = "tcp"
  from_port                    = var.from_groups[count.index]["from"]
  to_port                      = try(var.from_groups[count.index]["to"], var.from_groups[count.index]["from"])
}
