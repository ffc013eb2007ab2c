<% import "gitlab/parts.yml" as parts with context %>
# Applies what was merged, if passing decisions cover all of it. Include this file beside drift-gate.yml.
drift-gate-apply:
  extends: .drift-gate-apply
  stage: << deploy_stage | quoted >>
  variables:
    # The policy's stacks that a push affects. For a pipeline that is started by hand, all of them.
    GATE_APPLY: affected
    GIT_DEPTH: "0"
<% if has_submodules %>
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>
<< parts.prepare("APPLY") >>
