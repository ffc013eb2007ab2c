# Drift Gate's policy. A pull request is always judged by the base branch's copy.
# Check it with `gate policy validate`. `gate check --explain` shows why a rule applies.
version: 1

# To see for a few weeks what would be stopped, without stopping it:
# mode: advisory

# Who answers for a finding: a login, a team or a group of approvers.
owner: << owner | quoted >>

# After this long, a review needs a new plan.
max_plan_age: 24h

# The built-in rules always apply: imports that replace are blocked, and serious drift, destroys and weakened
# controls need one approval. That approval comes from writers, admins, codeowners, or a group under `approvers`.
default_approvers: << approvers >>
<% if production %>

environments:
  production: << production | quoted >>
  other: ["**"]

rules:
  # Nothing changes in production unless a named person, other than its author, has approved it.
<% if approvers == "writers" %>
  # Any writer can be that person. To narrow this, list a group under `approvers`, and require it here.
<% endif %>
  - name: production-change
    when: {environment: production, action: [create, update, delete, replace, forget, import, invoke]}
    require: {from: << approvers >>}
<% endif %>
