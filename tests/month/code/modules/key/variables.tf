variable "create" {
  type    = bool
  default = true
}

variable "alias" {
  type = string
}

variable "description" {
  type    = string
  default = null
}

variable "rotate" {
  type    = bool
  default = true
}

variable "users" {
  type    = list(string)
  default = []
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
