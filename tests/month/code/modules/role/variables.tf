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

variable "session_seconds" {
  type    = number
  default = 3600
}

variable "services" {
  type    = list(string)
  default = []
}

variable "trusted" {
  type    = list(string)
  default = []
}

variable "trust_conditions" {
  type    = list(object({ test = string, variable = string, values = list(string) }))
  default = []
}

variable "github" {
  type    = object({ provider_arn = string, subjects = list(string) })
  default = null
}

variable "statements" {
  type    = any
  default = []
}

variable "documents" {
  type    = list(string)
  default = []
}

variable "policies" {
  type    = map(string)
  default = {}
}

variable "managed_policies" {
  type    = set(string)
  default = []
}

variable "tags" {
  type    = map(string)
  default = {}
}
