types:
  azurerm_servicebus_namespace:
    controls:
      customer_managed_key.key_vault_key_id: {judge: pinned}
      local_auth_enabled: &key_access {judge: off, default: true}
      minimum_tls_version: &tls {judge: ranked, ranks: ["1.0", "1.1", "1.2", "1.3"]}
      network_rule_set.default_action: &default_action {judge: ranked, ranks: [Allow, Deny], default: Allow}
      network_rule_set.ip_rules: {judge: addresses}
      network_rule_set.network_rules: {judge: grants}
      network_rule_set.public_network_access_enabled: &opens {judge: off, severity: critical, default: true}
      public_network_access_enabled: *opens
    echoes:
      customer_managed_key:
        - {of: azurerm_servicebus_namespace_customer_managed_key, link: {namespace_id: [id]}}
    autoscaled: [capacity]
  azurerm_eventhub_namespace:
    controls:
      local_authentication_enabled: *key_access
      minimum_tls_version: *tls
      network_rulesets.default_action: *default_action
      network_rulesets.ip_rule.ip_mask: {judge: addresses}
      network_rulesets.public_network_access_enabled: *opens
      network_rulesets.virtual_network_rule: {judge: grants}
      public_network_access_enabled: *opens
    autoscaled: [capacity]
  azurerm_cognitive_account:
    controls:
      customer_managed_key.key_vault_key_id: {judge: pinned}
      fqdns: {judge: grants}
      local_auth_enabled: *key_access
      network_acls.default_action: *default_action
      network_acls.ip_rules: {judge: addresses}
      public_network_access_enabled: *opens
    echoes:
      customer_managed_key:
        - {of: azurerm_cognitive_account_customer_managed_key, link: {cognitive_account_id: [id]}}
  "azurerm_servicebus_*":
    plain: ["dead_lettering_*", requires_duplicate_detection, requires_session]
  azurerm_api_management:
    controls:
      # Each of these switches admits an old protocol or a weak cipher.
      "security.*ssl30*": &weak {judge: off, default: false}
      "security.*tls1*": *weak
      "security.*_ciphers_enabled": *weak
  azurerm_api_management_backend:
    controls:
      url: {judge: ranked, ranks: ["http:*", "*"]}
  azurerm_service_fabric_cluster:
    controls:
      fabric_settings.parameters.ClusterProtectionLevel: {judge: ranked, ranks: [None, Sign, EncryptAndSign]}

  "azurerm_api_management_*policy*": {content: [xml_content, xml_link]}
  azurerm_automation_runbook: {content: [content, publish_content_link]}
  azurerm_automation_dsc_configuration: {content: [content_embedded]}
  azurerm_container_group: {content: [container.commands, container.image]}
  azurerm_container_app_job: {content: [template.container.image]}
  azurerm_container_registry_task: {content: [encoded_step.task_content]}
  azurerm_data_factory_pipeline: {content: [activities_json]}
  "azurerm_data_factory_*data_flow": {content: [script, script_lines]}
  "azurerm_logic_app_*_custom": {content: [body]}
  azurerm_mssql_job_step: {content: [sql_script]}
  "azurerm_resource_deployment_script_*": {content: [primary_script_uri, script_content]}
  "azurerm_stream_analytics_*": {content: [script, transformation_query]}
  "azurerm_*_template_deployment": {content: [template_content]}
