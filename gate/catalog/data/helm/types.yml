types:
  helm_release:
    controls:
      "values.*service.type": {judge: ranked, ranks: [LoadBalancer, NodePort, "*"], default: ClusterIP}
    # An upgrade or a rollback by hand shows nowhere else.
    traces: [metadata.values, metadata.revision, metadata.version, metadata.app_version, metadata.chart]
    state_only: [atomic, cleanup_on_fail, create_namespace, dependency_update, max_history, repository, timeout, wait,
                 lint, recreate_pods, render_subchart_notes, reset_values, reuse_values, replace, skip_crds, verify]
    plain: [disable_openapi_validation, disable_crd_hooks, disable_webhooks]
