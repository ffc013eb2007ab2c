# Most types exist twice, with and without a version in their names. What a container may do is in names.yml.
types:
  # These also judge the object in a manifest, whose lists have plural names.
  "kubernetes_*":
    controls:
      "*metadata.labels.pod-security.kubernetes.io/enforce":
        {judge: ranked, ranks: [privileged, baseline, restricted], default: privileged}

      "*spec.host_network": &shares_the_node {judge: "off", severity: critical, default: "false"}
      "*spec.host_pid": *shares_the_node
      "*spec.host_ipc": *shares_the_node
      "*spec.volume*.host_path.path":
        {judge: grants, critical: [/, /etc, /proc, /root, /var, /var/run, /run, "/var/lib/kubelet*", "*.sock"]}
      "*spec.service_account_name": {judge: grants, default: default}
      "*spec.automount_service_account_token": {judge: "off", default: "true"}
      "*security_context.seccomp_profile.type": {judge: ranked, ranks: [Unconfined, "*"], default: Unconfined}

      "*metadata.annotations.*/whitelist-source-range": &allowed_callers {judge: addresses, open_when_empty: true, severity: high}
      "*metadata.annotations.*/allowlist-source-range": *allowed_callers
      "*metadata.annotations.*/inbound-cidrs": *allowed_callers
      "*metadata.annotations.*/*load-balancer-internal": {judge: "on"}
      "*metadata.annotations.*google.com/load-balancer-type": &internal {judge: ranked, ranks: [External, Internal], default: External}
      "*metadata.annotations.networking.gke.io/load-balancer-type": *internal
      "*metadata.annotations.*/*scheme": {judge: ranked, ranks: [internet-facing, internal], default: internal}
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
                     "*labels.*cattle.io/*", "*labels.olm.operatorgroup.uid/*", "*labels.*controller-uid", "*labels.*job-name"]

  "kubernetes_*role": &role
    controls:
      rule: &rules {judge: rbac}
      aggregation_rule.cluster_role_selectors: {judge: grants}
    holds_nothing: true
  "kubernetes_*role_v1": *role
  "kubernetes_*role_binding*":
    controls:
      role_ref.name: &bound_role {judge: grants, critical: [cluster-admin]}
      subject.name: &subject
        judge: grants
        critical: ["system:anonymous", "system:unauthenticated", "system:authenticated", "system:serviceaccounts"]
      subject.namespace: {judge: grants}
    holds_nothing: true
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
      rules: *rules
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
      webhooks.failure_policy: {judge: ranked, ranks: [Ignore, Fail], default: Fail}
    autoscaled: [spec.replicas]
