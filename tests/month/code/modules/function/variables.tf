variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "description" {
  type    = string
  default = null
}

variable "package" {
  type = string
}

variable "memory" {
  type    = number
  default = 128
}

variable "timeout" {
  type    = number
  default = 10
}

variable "environment" {
  type    = map(string)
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

variable "callers" {
  type    = any
  default = {}
}

variable "tags" {
  type    = map(string)
  default = {}
}
