variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "cluster_arn" {
  type = string
}

variable "subnet_ids" {
  type = list(string)
}

variable "security_groups" {
  type    = list(string)
  default = []
}

variable "replicas" {
  type    = number
  default = 1
}

variable "containers" {
  type = any
}

variable "container_defaults" {
  type    = any
  default = {}
}

variable "statements" {
  type    = any
  default = []
}

variable "documents" {
  type    = list(string)
  default = []
}

variable "tags" {
  type    = map(string)
  default = {}
}
