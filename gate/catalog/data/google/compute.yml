types:
  # A template cannot be edited by hand, so its scripts are as ordinary as any other code.
  "google_compute_*instance_template":
    controls:
      metadata.block-project-ssh-keys: &blocks
        {judge: ranked, ranks: [&no false or 0 or n or no, "*"], default: "false"}
      # What an instance does not say, it inherits from its project.
      metadata.enable-oslogin: &login {judge: ranked, ranks: [*no, inherited, "*"], default: inherited}
      metadata.enable-oslogin-2fa: *login
      metadata.serial-port-enable: &port {judge: ranked, ranks: [true or 1 or y or yes, "*"], default: "false"}
      metadata.ssh-keys: {judge: grants}
    secret: [metadata]
  "google_compute_*instance": &machine
    controls: &metadata
      metadata.block-project-ssh-keys: *blocks
      metadata.enable-oslogin: *login
      metadata.enable-oslogin-2fa: *login
      metadata.serial-port-enable: *port
      metadata.ssh-keys: {judge: grants}
      metadata.sshKeys: {judge: grants}
      metadata.windows-keys: {judge: grants}
      "metadata.*-script*": {judge: grants}
    secret: [metadata]
    content: [metadata.gce-container-declaration, metadata.user-data, metadata_startup_script]
  google_compute_instance_from_template: *machine
  google_compute_instance:
    controls:
      boot_disk.kms_key_self_link: {judge: pinned}
      can_ip_forward: {judge: off, default: false}
      confidential_instance_config.enable_confidential_compute: {judge: on}
      deletion_protection: {judge: on}
      # The tier stands for having an external address, because the address itself moves with every restart.
      network_interface.access_config.network_tier: {judge: grants}
      network_interface.ipv6_access_config.network_tier: {judge: grants}
      service_account.email: {judge: grants}
      service_account.scopes: {judge: grants}
      shielded_instance_config.enable_integrity_monitoring: {judge: on}
      shielded_instance_config.enable_secure_boot: {judge: on}
      shielded_instance_config.enable_vtpm: {judge: on}
      # These are network tags, which choose the firewall rules that apply.
      tags: {judge: grants}
    echoes:
      attached_disk:
        - of: google_compute_attached_disk
          link: {instance: [id, name, self_link]}
          match: {device_name: device_name}
    keys: {attached_disk: device_name}
    computed: [network_interface.access_config.nat_ip, network_interface.ipv6_access_config.external_ipv6]
    state_only: [labels]
    plain: [network_interface.access_config.public_ptr_domain_name]
  google_compute_instance_template:
    controls:
      can_ip_forward: {judge: off, default: false}
      disk.disk_encryption_key.kms_key_self_link: {judge: pinned}
      network_interface.access_config: {judge: grants}
      service_account.email: {judge: grants}
      service_account.scopes: {judge: grants}
      shielded_instance_config.enable_secure_boot: {judge: on}
      tags: {judge: grants}
    state_only: [labels]
    holds_nothing: true
  google_compute_instance_group_manager:
    autoscaled: [target_size, target_stopped_size, target_suspended_size]
  google_compute_region_instance_group_manager:
    autoscaled: [target_size, target_stopped_size, target_suspended_size]
  "google_compute_*instance_group_manager": {plain: [stateful_internal_ip]}
  google_compute_disk:
    controls:
      create_snapshot_before_destroy: {judge: on}
      disk_encryption_key.kms_key_self_link: {judge: pinned}
    state_only: [create_snapshot_before_destroy, create_snapshot_before_destroy_prefix, labels]
  google_compute_attached_disk:
    holds_nothing: true
  google_compute_project_metadata:
    controls: *metadata
    echoes:
      metadata:
        - {of: google_compute_project_metadata_item, link: {project: [project]}, value: key}
    secret: [metadata]
  google_compute_project_metadata_item:
    controls:
      value.block-project-ssh-keys: *blocks
      "value.enable-oslogin*": *login
      value.serial-port-enable: *port
      value.ssh-keys: {judge: grants}
      value.sshKeys: {judge: grants}
      "value.*-script*": {judge: grants}
    secret: [value]

  "google_container_*":
    controls:
      node_config.image_type: {judge: ranked, ranks: ["UBUNTU*", "*"], default: COS_CONTAINERD}
      node_config.metadata.disable-legacy-endpoints: {judge: ranked, ranks: [*no, "*"], default: "true"}
  google_container_cluster:
    controls:
      binary_authorization.evaluation_mode: {judge: ranked, ranks: [DISABLED, "*ENFORCE"], default: DISABLED}
      cluster_autoscaling.auto_provisioning_defaults.service_account: {judge: pinned}
      control_plane_endpoints_config.dns_endpoint_config.allow_external_traffic: {judge: off, default: false}
      database_encryption.key_name: {judge: pinned}
      database_encryption.state: {judge: ranked, ranks: [DECRYPTED, ENCRYPTED, "ALL_OBJECTS_*"]}
      deletion_protection: {judge: on}
      enable_intranode_visibility: {judge: on}
      enable_legacy_abac: {judge: off, severity: critical, default: false}
      enable_shielded_nodes: {judge: on}
      logging_config.enable_components: {judge: guards}
      logging_service: {judge: ranked, ranks: [none, "logging.*"]}
      master_auth.client_certificate_config.issue_client_certificate: {judge: off, default: false}
      master_authorized_networks_config.cidr_blocks: {judge: allow_list, fields: [cidr_block]}
      master_authorized_networks_config.gcp_public_cidrs_access_enabled: {judge: off, default: true}
      master_authorized_networks_config.private_endpoint_enforcement_enabled: {judge: on}
      network_policy.enabled: {judge: on}
      node_config.service_account: {judge: pinned}
      node_config.workload_metadata_config.mode: &workload_metadata {judge: ranked, ranks: [GCE_METADATA, GKE_METADATA]}
      private_cluster_config.enable_private_endpoint: {judge: on, severity: critical, default: false}
      private_cluster_config.enable_private_nodes: {judge: on}
      rbac_binding_config.enable_insecure_binding_system_authenticated: {judge: off, default: true}
      release_channel.channel: {judge: ranked, ranks: [UNSPECIFIED, "*"]}
      workload_identity_config.workload_pool: {judge: present}
    echoes:
      # Once the default pool is gone, `node_config` shows the first declared pool's.
      node_config:
        - {of: google_container_node_pool, link: &cluster {cluster: [name, id]}}
      node_pool:
        - {of: google_container_node_pool, link: *cluster, match: {name: name}}
    computed: [node_config.effective_taints, node_pool.instance_group_urls, node_pool.managed_instance_group_urls,
               node_pool.node_config.effective_taints, node_pool.version, node_version]
    autoscaled: [node_pool.initial_node_count, node_pool.node_count]
    state_only: [remove_default_node_pool, resource_labels]
    cosmetic: [resource_labels]
    plain: [addons_config.http_load_balancing, addons_config.pod_snapshot_config, addons_config.ray_operator_config,
            monitoring_config.managed_prometheus]
  google_container_node_pool:
    controls:
      management.auto_upgrade: {judge: on}
      network_config.enable_private_nodes: {judge: on}
      node_config.boot_disk_kms_key: {judge: pinned}
      node_config.oauth_scopes: {judge: grants}
      node_config.service_account: {judge: pinned}
      node_config.shielded_instance_config.enable_integrity_monitoring: {judge: on}
      node_config.shielded_instance_config.enable_secure_boot: {judge: on}
      node_config.tags: {judge: grants}
      node_config.workload_metadata_config.mode: *workload_metadata
    computed: [version]
    autoscaled: [initial_node_count, node_count]
    cosmetic: [node_config.resource_labels]
  google_artifact_registry_repository:
    controls:
      cleanup_policy_dry_run: {judge: on}
      docker_config.immutable_tags: {judge: on}
      kms_key_name: {judge: pinned}
      vulnerability_scanning_config.enablement_config: {judge: ranked, ranks: [DISABLED, INHERITED], default: INHERITED}
    state_only: [labels]

  google_cloud_run_v2_service:
    controls:
      binary_authorization.use_default: {judge: on}
      deletion_protection: {judge: on}
      iap_enabled: {judge: on}
      ingress: {judge: ranked, ranks: ["*_ALL", "*_INTERNAL_LOAD_BALANCER", "*_INTERNAL_ONLY"]}
      invoker_iam_disabled: {judge: off, severity: critical, default: false}
      template.encryption_key: {judge: pinned}
      template.service_account: {judge: pinned}
    computed: [client, client_version]
    state_only: [labels]
    revision: generation
    content: &runs [template.containers.args, template.containers.command, template.containers.image]
  google_cloud_run_v2_worker_pool: {content: *runs}
  google_cloud_run_v2_job:
    content: [template.template.containers.args, template.template.containers.command,
              template.template.containers.image]
  google_cloud_run_service:
    controls:
      template.spec.service_account_name: {judge: pinned}
    state_only: [autogenerate_revision_name]
    content: [template.spec.containers.args, template.spec.containers.command, template.spec.containers.image]
  google_cloudfunctions2_function:
    controls:
      kms_key_name: {judge: pinned}
      service_config.ingress_settings: &ingress
        {judge: ranked, ranks: [ALLOW_ALL, ALLOW_INTERNAL_AND_GCLB, ALLOW_INTERNAL_ONLY]}
      service_config.service_account_email: {judge: pinned}
    state_only: [labels]
    revision: update_time
    content: [build_config.entry_point, build_config.source]
  google_cloudfunctions_function:
    controls:
      ingress_settings: *ingress
    content: [entry_point, source_archive_bucket, source_archive_object, source_repository.url]
    # Code that is uploaded by hand shows only as a new version.
    traces: [version_id]
  google_workflows_workflow: {content: [source_contents]}
  google_cloudbuild_trigger: {content: [build.step, filename]}
  "google_apigee_*": {content: [detect_md5hash]}
  google_notebooks_instance:
    controls:
      disk_encryption: {judge: ranked, ranks: ["*_UNSPECIFIED or GMEK", CMEK]}
    content: [post_startup_script]
  google_vertex_ai_endpoint:
    controls:
      network: {judge: present}
