# A form for the night shift: Build > Pipelines > New pipeline. Include this file beside drift-gate.yml.
# Under Settings > CI/CD > Variables, let whoever is on call use pipeline variables, or GitLab refuses the form.

# A variable with a description is a field of that form. GitLab expands a $ in what is typed.
variables:
  GATE_RESOURCE:
    description: To authorize an emergency change - the cloud id, such as sg-0a1b2c3d, the ARN or the Terraform address
    value: ""
  GATE_ATTRIBUTE:
    description: What changes - such as ingress, or * for anything
    value: ""
  GATE_VALUE:
    description: The new value - such as 5432 from 10.8.0.0/16. Needed for a critical opening
    value: ""
  GATE_REASON:
    description: Why
    value: ""
  GATE_TICKET:
    description: Ticket
    value: ""
  GATE_WINDOW:
    description: For how long
    value: 12h
    options: [4h, 12h, 24h]
  GATE_RESOURCE_STACK:
    description: Stack - only for a Terraform address
    value: ""
  GATE_AFTER:
    description: Have you already made the change?
    value: "no"
    options: ["no", "yes"]
  GATE_END:
    description: End this resource's authorization now?
    value: "no"
    options: ["no", "yes"]

drift-gate-authorize:
  extends: .drift-gate-authorize
  stage: << deploy_stage | quoted >>
