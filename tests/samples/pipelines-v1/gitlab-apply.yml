# Applies what was merged, and offers the night shift a form: Build > Pipelines > New pipeline.

# If `gate init` wrote your pipeline, it has this include already.
include:
  - project: GROUP/drift-gate
    file: .gitlab-ci-template.yml

# A variable with a description is a field of that form. With expand: false, a $ in it stays a $.
variables:
  GATE_RESOURCE:
    description: To authorize an emergency change - the cloud id, such as sg-0a1b2c3d, the ARN or the Terraform address
    expand: false
  GATE_ATTRIBUTE:
    description: What changes - such as ingress, or * for anything
    expand: false
  GATE_REASON:
    description: Why
    expand: false
  GATE_TICKET:
    description: Ticket
    expand: false
  GATE_WINDOW:
    description: For how long
    value: 12h
    options: [4h, 12h, 24h]
  GATE_STACK:
    description: Stack - only for a Terraform address
    expand: false
  GATE_AFTER:
    description: Have you already made the change?
    value: "no"
    options: ["no", "yes"]

# Both jobs are in the stage `deploy`. If your `stages` lack it, give them another.
authorize:
  extends: .drift-gate-authorize

apply:
  extends: .drift-gate-apply
  # One that has Terraform, git and Python 3.11 or later.
  image: registry.example.com/terraform-and-python
  variables:
    GATE_STACK: envs/prod
