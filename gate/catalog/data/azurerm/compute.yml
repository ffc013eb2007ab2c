types:
  azurerm_linux_virtual_machine:
    controls: &linux_controls
      admin_ssh_key: {judge: grants}
      disable_password_authentication: {judge: on}
      encryption_at_host_enabled: {judge: on}
      identity.identity_ids: {judge: grants}
      os_disk.disk_encryption_set_id: {judge: pinned}
      secure_boot_enabled: {judge: on}
      vtpm_enabled: {judge: on}
    computed: &machine_computed [vm_agent_platform_updates_enabled]
  azurerm_windows_virtual_machine:
    controls: &windows_controls
      encryption_at_host_enabled: {judge: on}
      identity.identity_ids: {judge: grants}
      os_disk.disk_encryption_set_id: {judge: pinned}
      secure_boot_enabled: {judge: on}
      vtpm_enabled: {judge: on}
      winrm_listener: {judge: grants}
    computed: *machine_computed
  azurerm_linux_virtual_machine_scale_set:
    controls: *linux_controls
    echoes: &extensions
      extension:
        - of: azurerm_virtual_machine_scale_set_extension
          link: {virtual_machine_scale_set_id: [id]}
          match: {name: name}
    autoscaled: [instances]
    secret: &scale_set_data [extension.settings]
  azurerm_windows_virtual_machine_scale_set:
    controls: *windows_controls
    echoes: *extensions
    autoscaled: [instances]
    secret: *scale_set_data
  "azurerm_*_virtual_machine":
    controls:
      allow_extension_operations: {judge: off, default: true}
    plain: [boot_diagnostics, gallery_application]
  azurerm_virtual_machine_run_command: {content: [source]}
  azurerm_virtual_machine_extension: &extension
    secret: [settings]
    content: [settings]
    holds_nothing: true
  azurerm_virtual_machine_scale_set_extension: *extension
  azurerm_virtual_machine_data_disk_attachment: {holds_nothing: true}

  azurerm_kubernetes_cluster:
    controls:
      # A cluster with no ranges is open, as every new one is.
      api_server_access_profile.authorized_ip_ranges: {judge: addresses, severity: high, open_when_empty: true}
      azure_active_directory_role_based_access_control.admin_group_object_ids: {judge: grants}
      azure_active_directory_role_based_access_control.azure_rbac_enabled: {judge: on}
      azure_policy_enabled: {judge: on}
      default_node_pool.fips_enabled: {judge: on}
      default_node_pool.host_encryption_enabled: {judge: on}
      default_node_pool.node_public_ip_enabled: {judge: off, default: false}
      default_node_pool.only_critical_addons_enabled: {judge: on}
      disk_encryption_set_id: {judge: pinned}
      key_management_service.key_vault_key_id: {judge: present}
      local_account_disabled: {judge: on}
      microsoft_defender: {judge: present}
      network_profile.network_policy: {judge: present}
      node_os_upgrade_channel: {judge: ranked, ranks: [None, "*"], default: NodeImage}
      oms_agent.log_analytics_workspace_id: {judge: pinned}
      private_cluster_enabled: {judge: on, severity: critical, default: false}
      role_based_access_control_enabled: {judge: on, severity: critical, default: true}
      run_command_enabled: {judge: off, default: true}
    # An upgrade channel moves the versions.
    computed: [default_node_pool.orchestrator_version, kubernetes_version]
    autoscaled: [default_node_pool.node_count]
    state_only: [default_node_pool.temporary_name_for_rotation]
    cosmetic: [default_node_pool.tags]
    plain: [maintenance_window_auto_upgrade, storage_profile]
  azurerm_kubernetes_cluster_node_pool:
    controls:
      fips_enabled: {judge: on}
      host_encryption_enabled: {judge: on}
      node_public_ip_enabled: {judge: off, default: false}
    computed: [orchestrator_version]
    autoscaled: [node_count]
    state_only: [temporary_name_for_rotation]
  azurerm_container_registry:
    controls:
      admin_enabled: {judge: off, default: false}
      anonymous_pull_enabled: {judge: off, severity: critical, default: false}
      data_endpoint_enabled: {judge: on}
      encryption.key_vault_key_id: {judge: pinned}
      export_policy_enabled: {judge: off, default: true}
      network_rule_set.default_action: {judge: ranked, ranks: [Allow, Deny], default: Allow}
      network_rule_set.ip_rule.ip_range: {judge: addresses}
      public_network_access_enabled: &opens {judge: off, severity: critical, default: true}
      quarantine_policy_enabled: {judge: on}
      retention_policy_in_days: {judge: higher, unlimited: [0], default: 0}
      trust_policy_enabled: {judge: on}
    keys: {georeplications: location}
  azurerm_container_app:
    controls:
      identity.identity_ids: {judge: grants}
      ingress.allow_insecure_connections: {judge: off, default: false}
      ingress.external_enabled: {judge: off, default: false}
      ingress.ip_security_restriction: {judge: allow_list, fields: [ip_address_range], open_when_empty: true}
    computed: [template.revision_suffix]
    content: [template.container.image, template.init_container.image]
    plain: ["template.*_scale_rule"]

  azurerm_linux_web_app: &app
    controls:
      auth_settings.enabled: {judge: on}
      auth_settings_v2.auth_enabled: {judge: on}
      auth_settings_v2.excluded_paths: {judge: grants}
      auth_settings_v2.require_authentication: {judge: on}
      backup.enabled: {judge: on}
      client_certificate_enabled: {judge: on}
      ftp_publish_basic_authentication_enabled: {judge: off, default: true}
      https_only: {judge: on}
      identity.identity_ids: {judge: grants}
      public_network_access_enabled: *opens
      site_config.cors.allowed_origins: {judge: grants}
      site_config.ftps_state: {judge: ranked, ranks: [AllAllowed, FtpsOnly, Disabled]}
      site_config.ip_restriction: &callers
        {judge: allow_list, fields: [ip_address, service_tag, virtual_network_subnet_id], open_when_empty: true}
      site_config.ip_restriction_default_action: &default_action {judge: ranked, ranks: [Allow, Deny], default: Allow}
      site_config.minimum_tls_version: &tls {judge: ranked, ranks: ["1.0", "1.1", "1.2", "1.3"]}
      site_config.remote_debugging_enabled: {judge: off, default: false}
      site_config.scm_ip_restriction: *callers
      site_config.scm_ip_restriction_default_action: *default_action
      site_config.scm_minimum_tls_version: *tls
      webdeploy_publish_basic_authentication_enabled: {judge: off, default: true}
    echoes:
      virtual_network_subnet_id:
        - {of: azurerm_app_service_virtual_network_swift_connection, link: {app_service_id: [id]}}
    autoscaled: [site_config.worker_count]
    plain: [site_config.application_stack, virtual_network_backup_restore_enabled]
    content: [site_config.app_command_line]
  azurerm_windows_web_app: *app
  azurerm_linux_function_app: *app
  azurerm_windows_function_app: *app
  "azurerm_*_web_app*":
    content: [site_config.application_stack.docker_image_name]
  "azurerm_*_function_app*":
    content: [site_config.application_stack.docker]
    plain: [site_config.runtime_scale_monitoring_enabled]
  azurerm_function_app_function: {content: [config_json, file]}
  azurerm_service_plan:
    autoscaled: [worker_count]
