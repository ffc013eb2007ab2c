locals {
  office = "192.0.2.0/26"
}

module "network" {
  source = "./modules/network"

  name    = local.name
  cidr    = "10.20.0.0/16"
  zones   = ["us-east-1a", "us-east-1b"]
  subnets = ["10.20.1.0/24", "10.20.2.0/24"]

  inbound = [
    { number = 100, action = "deny", protocol = "-1", cidr = "203.0.113.0/24" },
    { number = 110, from = 443 },
    { number = 120, from = 1024, to = 65535, cidr = "10.0.0.0/8" },
  ]

  tags = local.tags
}

module "edge_group" {
  source = "./modules/security-group"

  name   = "${local.name}-edge"
  vpc_id = module.network.vpc_id

  from_cidrs = [{ service = "https", description = "Customers" }]

  tags = local.tags
}

module "api_group" {
  source = "./modules/security-group"

  name   = "${local.name}-api"
  vpc_id = module.network.vpc_id

  from_cidrs = [
    { service = "ssh", cidrs = local.office, description = "Office" },
    { from = 9100, to = 9110, cidrs = "10.20.0.0/16,10.30.0.0/16", description = "Metrics" },
  ]
  from_groups = [{ from = 8080, group = module.edge_group.id }]

  tags = local.tags
}
