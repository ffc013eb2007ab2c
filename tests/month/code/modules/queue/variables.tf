variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "visibility_seconds" {
  type    = number
  default = 30
}

variable "retention_seconds" {
  type    = number
  default = null
}

variable "key_arn" {
  type    = string
  default = null
}

variable "statements" {
  type    = any
  default = {}
}

variable "source_documents" {
  type    = list(string)
  default = []
}

variable "override_documents" {
  type    = list(string)
  default = []
}

variable "tags" {
  type    = map(string)
  default = {}
}
