variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "hash_key" {
  type = string
}

variable "range_key" {
  type    = string
  default = null
}

variable "capacity" {
  type    = object({ read = number, write = number })
  default = null
}

variable "protected" {
  type    = bool
  default = true
}

variable "recoverable" {
  type    = bool
  default = true
}

variable "policies" {
  type    = map(string)
  default = {}
}

variable "tags" {
  type    = map(string)
  default = {}
}
