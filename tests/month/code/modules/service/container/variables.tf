variable "name" {
  type = string
}

variable "image" {
  type = string
}

variable "memory" {
  type = number
}

variable "essential" {
  type    = bool
  default = true
}

variable "port" {
  type    = number
  default = null
}

variable "user" {
  type    = string
  default = null
}

variable "privileged" {
  type    = bool
  default = false
}

variable "environment" {
  type    = map(string)
  default = {}
}
