# Most types exist twice, with and without a version in their names. What a container may do is in names.yml.
types:
  # These also judge the object in a manifest, whose lists have plural names.
  "kubernetes_*":
    controls:
      "*metadata.labels.pod-security.kubernetes.io/enforce":
        &pod_security {judge: ranked, ranks: [privileged, baseline, restricted], default: privileged}

      "*spec.host_network": &shares_the_node {judge: "off", severity: critical, default: "false"}
      "*spec.host_pid": *shares_the_node
      "*spec.host_ipc": *shares_the_node
      "*.host_path.path":
        {judge: grants, critical: [/, /etc, /proc, /root, /var, /var/run, /run, "/var/lib/kubelet*", "*.sock"]}
      "*spec.host_aliases.ip": {judge: grants}
      "*spec.service_account_name": {judge: pinned, default: default}
      "*spec.automount_service_account_token": {judge: "off", default: "true"}
      "*security_context.seccomp_profile.type": {judge: ranked, ranks: [Unconfined, "*"], default: Unconfined}
      "*security_context.se_linux_options.type": {judge: grants, widens: [spc_t, unconfined_t, "*adm_t"]}
      "*security_context.se_linux_options.role": {judge: grants}
      # These can reach other pods on the node.
      "*security_context.sysctl*.name":
        {judge: grants, widens: ["kernel.msg*", kernel.sem, "kernel.shmm*", kernel.shmall, "fs.*", "vm.*"]}
      "*metadata.annotations.*seccomp.security.alpha.kubernetes.io/*":
        {judge: ranked, ranks: ["unconfined or \\*", "*"], default: unconfined}
      "*metadata.annotations.*apparmor.security.beta.kubernetes.io/*":
        &app_armor {judge: ranked, ranks: [unconfined, "*"], default: runtime/default}

      "*metadata.annotations.*/whitelist-source-range":
        &allowed_callers {judge: addresses, open_when_empty: true, severity: high}
      "*metadata.annotations.*/allowlist-source-range": *allowed_callers
      "*metadata.annotations.*/inbound-cidrs": *allowed_callers
      "*metadata.annotations.*/*load-balancer-internal": {judge: "on"}
      "*metadata.annotations.*google.com/load-balancer-type":
        &internal {judge: ranked, ranks: [External, Internal], default: External}
      "*metadata.annotations.networking.gke.io/load-balancer-type": *internal
      "*metadata.annotations.*/*scheme": {judge: ranked, ranks: [internet-facing, "*"], default: internal}
      "*metadata.annotations.*/*load-balancer-source-ranges": *allowed_callers
      # A snippet is raw configuration for the ingress controller, which can read every secret.
      "*metadata.annotations.nginx.*-snippet*": {judge: grants}
      "*metadata.annotations.*/auth-url": {judge: pinned}
      "*metadata.annotations.*/auth-type": {judge: present}
      "*metadata.annotations.*/*ssl-redirect": {judge: ranked, ranks: ["false", "*"], default: "true"}
      "*metadata.annotations.eks.amazonaws.com/role-arn": &cloud_identity {judge: grants}
      "*metadata.annotations.iam.gke.io/gcp-service-account": *cloud_identity
      "*metadata.annotations.azure.workload.identity/client-id": *cloud_identity
    cosmetic: ["*.metadata.labels"]
    computed: [status, metadata.managed_fields, metadata.uid, metadata.creation_timestamp, metadata.finalizers]
    service_writes: ["*annotations.autopilot.gke.io/*", "*annotations.cloud.google.com/neg", "*annotations.*cattle.io/*",
                     "*annotations.ingress.kubernetes.io/backends", "*annotations.ingress.kubernetes.io/*forwarding-rule",
                     "*annotations.ingress.kubernetes.io/*target-proxy", "*annotations.ingress.kubernetes.io/*url-map",
                     "*annotations.ingress.kubernetes.io/ssl-cert", "*annotations.ingress.kubernetes.io/static-ip",
                     "*annotations.ingress.gcp.kubernetes.io/pre-shared-cert", "*annotations.service.kubernetes.io/*",
                     "*annotations.pv.kubernetes.io/*", "*annotations.volume.*kubernetes.io/*",
                     "*annotations.autoscaling.alpha.kubernetes.io/conditions", "*annotations.kubernetes.io/change-cause",
                     "*annotations.autoscaling.alpha.kubernetes.io/current-metrics",
                     "*annotations.deprecated.daemonset.template.generation", "*annotations.meta.helm.sh/*",
                     "*annotations.argocd.argoproj.io/tracking-id", "*annotations.metallb.*/ip-allocated-from-pool",
                     "*annotations.openshift.io/sa.scc.*", "*annotations.kubernetes.digitalocean.com/load-balancer-id",
                     "*annotations.reloader.stakater.com/last-*", "*annotations.cnrm.cloud.google.com/*",
                     "*annotations.kubernetes.io/service-account.uid", "*labels.kubernetes.io/metadata.name",
                     "*labels.*cattle.io/*", "*labels.olm.operatorgroup.uid/*", "*labels.*controller-uid", "*labels.*job-name",
                     "*annotations.cert-manager.io/*-names", "*annotations.cert-manager.io/*-sans",
                     "*annotations.cert-manager.io/issuer-*", "*annotations.cert-manager.io/certificate-name",
                     "*annotations.networking.gke.io/target-pool", "*annotations.control-plane.*/leader",
                     "*labels.*.toolkit.fluxcd.io/*", "*labels.argocd.argoproj.io/instance",
                     "webhooks.client_config.ca_bundle", "spec.*.ca_bundle"]

  "kubernetes_*role": &role
    controls:
      rule: &rules {judge: rbac}
      aggregation_rule.cluster_role_selectors: {judge: grants}
    holds_nothing: true
  "kubernetes_*role_v1": *role
  "kubernetes_*role_binding*":
    controls:
      role_ref.name: &bound_role {judge: grants, critical: [cluster-admin]}
      role_ref.kind: &bound_kind {judge: ranked, ranks: [ClusterRole, Role]}
      subject.name: &subject
        judge: grants
        critical: ["system:anonymous", "system:unauthenticated", "system:authenticated", "system:serviceaccounts"]
      subject.namespace: {judge: grants}
      # A pattern, so that it is not missed when the whole subject goes.
      "subject*.kind": {judge: pinned}
    holds_nothing: true
  # In every namespace at once, these roles can act as any service account.
  "kubernetes_cluster_role_binding*":
    controls:
      role_ref.name: {judge: grants, critical: [cluster-admin, admin, edit]}
  kubernetes_labels:
    controls:
      "labels.pod-security*/enforce": *pod_security
  "kubernetes_network_policy*":
    controls:
      spec.ingress: &flows {judge: network_policy}
      spec.egress: *flows
      spec.policy_types: {judge: guards}
      # Each label that a policy asks for leaves more pods outside it.
      "spec.pod_selector.match_*": &selector {judge: grants}
    guard: high
    holds_nothing: true
  kubernetes_service: &service
    controls:
      spec.type: {judge: ranked, ranks: [LoadBalancer, NodePort, "ClusterIP or ExternalName"], default: ClusterIP}
      spec.load_balancer_source_ranges: *allowed_callers
      spec.external_ips: {judge: grants}
  kubernetes_service_v1: *service
  "kubernetes_deployment*": &scaled
    autoscaled: [spec.replicas]
  "kubernetes_stateful_set*": *scaled
  "kubernetes_config_map*":
    controls:
      # EKS maps AWS identities to Kubernetes groups here.
      "data.map*.groups": {judge: grants, critical: ["system:masters"]}
  "kubernetes_*webhook_configuration*":
    controls:
      webhook.failure_policy: {judge: ranked, ranks: [Ignore, Fail], default: Fail}
    # cert-manager injects this.
    service_writes: [webhook.client_config.ca_bundle]
  "kubernetes_resource_quota*": {holds_nothing: true}
  "kubernetes_horizontal_pod_autoscaler*": {holds_nothing: true}
  "kubernetes_pod_disruption_budget*": {holds_nothing: true}
  "kubernetes_job*": {holds_nothing: true}

  kubernetes_manifest:
    manifests: [manifest, object]
    state_only: [computed_fields, field_manager, wait]
  # No provider has this type. It is the object in a manifest, of whatever kind.
  kubernetes_object:
    controls:
      "*security_context.proc_mount": {judge: ranked, ranks: [Unmasked, Default], default: Default}
      "*security_context.app_armor_profile.type": *app_armor
      "*ports.host_port": {judge: grants}
      automount_service_account_token: {judge: "off", default: "true"}
      rules: *rules
      role_ref.kind: *bound_kind
      role_ref.name: *bound_role
      subjects.name: *subject
      subjects.namespace: {judge: grants}
      spec.ingress: *flows
      spec.egress: *flows
      spec.policy_types: {judge: guards}
      "spec.pod_selector.match_*": *selector
      spec.load_balancer_source_ranges: *allowed_callers
      spec.external_ips: {judge: grants}
      spec.type: {judge: ranked, ranks: [LoadBalancer, NodePort, "*"], default: ClusterIP}
      # A pod security policy.
      spec.allowed_capabilities: {judge: grants}
      spec.required_drop_capabilities: {judge: guards}
      spec.run_as_user.rule: {judge: ranked, ranks: [RunAsAny, "*"]}
      webhooks.failure_policy: {judge: ranked, ranks: [Ignore, Fail], default: Fail}
    autoscaled: [spec.replicas]
