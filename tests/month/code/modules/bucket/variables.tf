variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "key_arn" {
  type    = string
  default = null
}

variable "versioned" {
  type    = bool
  default = true
}

variable "require_tls" {
  type    = bool
  default = true
}

variable "attach_policy" {
  type    = bool
  default = false
}

variable "policy" {
  type    = string
  default = null
}

variable "public_access" {
  type    = map(bool)
  default = {}
}

variable "tags" {
  type    = map(string)
  default = {}
}
