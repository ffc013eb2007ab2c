variable "name" {
  type = string
}

variable "package" {
  type = string
}

variable "settings" {
  type    = any
  default = {}
}

variable "statements" {
  type    = any
  default = []
}

variable "queue_statements" {
  type    = any
  default = {}
}

variable "tags" {
  type    = map(string)
  default = {}
}
