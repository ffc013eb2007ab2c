variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "vpc_id" {
  type = string
}

variable "from_cidrs" {
  type    = list(map(string))
  default = []
}

variable "from_groups" {
  type    = list(map(string))
  default = []
}

variable "default_cidrs" {
  type    = list(string)
  default = ["0.0.0.0/0"]
}

variable "tags" {
  type    = map(string)
  default = {}
}
