# Each object has three types: a member adds one grant, a binding owns a role, and a policy owns everything.
types:
  "google_*_iam_member":
    controls:
      condition.expression: {judge: pinned}
      member: &principals {judge: grants, critical: [allUsers, allAuthenticatedUsers]}
      role: &role
        judge: grants
        critical: [roles/owner, roles/editor, roles/iam.securityAdmin, "roles/resourcemanager.*IamAdmin",
                   roles/resourcemanager.organizationAdmin]
    holds_nothing: true
  "google_*_iam_binding":
    controls:
      condition.expression: {judge: pinned}
      members: *principals
      role: *role
    holds_nothing: true
  "google_*_iam_policy":
    controls:
      policy_data: {judge: policy}

  # Custom roles and audit settings start with the same words as these, so each type is named.
  google_project_iam_member: &project {attaches_to: {project: google_project}}
  google_project_iam_policy: *project
  google_folder_iam_member: &folder {attaches_to: {folder: google_folder}}
  google_folder_iam_policy: *folder
  google_organization_iam_member: &always_there {account_wide: true}
  google_organization_iam_policy: *always_there

  # No resource stands for what these grant on.
  "google_billing_account_iam_*": *always_there
  "google_iap_*_iam_*": *always_there
  "google_endpoints_service_consumers_iam_*": *always_there

  # The object on which each of the others grants.
  "google_access_context_manager_access_policy_iam_*":
    {attaches_to: {name: google_access_context_manager_access_policy}}
  "google_apigee_environment_iam_*": {attaches_to: {env_id: google_apigee_environment}}
  "google_artifact_registry_repository_iam_*": {attaches_to: {repository: google_artifact_registry_repository}}
  "google_beyondcorp_security_gateway_application_iam_*":
    {attaches_to: {application_id: google_beyondcorp_security_gateway_application}}
  "google_beyondcorp_security_gateway_iam_*": {attaches_to: {security_gateway_id: google_beyondcorp_security_gateway}}
  "google_biglake_iceberg_catalog_iam_*": {attaches_to: {name: google_biglake_iceberg_catalog}}
  "google_biglake_iceberg_namespace_iam_*": {attaches_to: {namespace_id: google_biglake_iceberg_namespace}}
  "google_biglake_iceberg_table_iam_*": {attaches_to: {name: google_biglake_iceberg_table}}
  "google_bigquery_analytics_hub_data_exchange_iam_*":
    {attaches_to: {data_exchange_id: google_bigquery_analytics_hub_data_exchange}}
  "google_bigquery_analytics_hub_listing_iam_*": {attaches_to: {listing_id: google_bigquery_analytics_hub_listing}}
  "google_bigquery_connection_iam_*": {attaches_to: {connection_id: google_bigquery_connection}}
  "google_bigquery_datapolicy_data_policy_iam_*":
    {attaches_to: {data_policy_id: google_bigquery_datapolicy_data_policy}}
  "google_bigquery_datapolicyv2_data_policy_iam_*":
    {attaches_to: {data_policy_id: google_bigquery_datapolicyv2_data_policy}}
  "google_bigquery_dataset_iam_*": {attaches_to: {dataset_id: google_bigquery_dataset}}
  "google_bigquery_table_iam_*": {attaches_to: {table_id: google_bigquery_table}}
  "google_bigtable_instance_iam_*": {attaches_to: {instance: google_bigtable_instance}}
  "google_bigtable_table_iam_*": {attaches_to: {table: google_bigtable_table}}
  "google_binary_authorization_attestor_iam_*": {attaches_to: {attestor: google_binary_authorization_attestor}}
  "google_cloud_run_service_iam_*": {attaches_to: {service: google_cloud_run_service}}
  "google_cloud_run_v2_job_iam_*": {attaches_to: {name: google_cloud_run_v2_job}}
  "google_cloud_run_v2_service_iam_*": {attaches_to: {name: google_cloud_run_v2_service}}
  "google_cloud_run_v2_worker_pool_iam_*": {attaches_to: {name: google_cloud_run_v2_worker_pool}}
  "google_cloud_tasks_queue_iam_*": {attaches_to: {name: google_cloud_tasks_queue}}
  "google_cloudbuildv2_connection_iam_*": {attaches_to: {name: google_cloudbuildv2_connection}}
  "google_clouddeploy_custom_target_type_iam_*": {attaches_to: {name: google_clouddeploy_custom_target_type}}
  "google_clouddeploy_delivery_pipeline_iam_*": {attaches_to: {name: google_clouddeploy_delivery_pipeline}}
  "google_clouddeploy_target_iam_*": {attaches_to: {name: google_clouddeploy_target}}
  "google_cloudfunctions2_function_iam_*": {attaches_to: {cloud_function: google_cloudfunctions2_function}}
  "google_cloudfunctions_function_iam_*": {attaches_to: {cloud_function: google_cloudfunctions_function}}
  "google_colab_runtime_template_iam_*": {attaches_to: {runtime_template: google_colab_runtime_template}}
  "google_compute_disk_iam_*": {attaches_to: {name: google_compute_disk}}
  "google_compute_image_iam_*": {attaches_to: {image: google_compute_image}}
  "google_compute_instance_iam_*": {attaches_to: {instance_name: google_compute_instance}}
  "google_compute_instance_template_iam_*": {attaches_to: {name: google_compute_instance_template}}
  "google_compute_instant_snapshot_iam_*": {attaches_to: {name: google_compute_instant_snapshot}}
  "google_compute_region_disk_iam_*": {attaches_to: {name: google_compute_region_disk}}
  "google_compute_region_instant_snapshot_iam_*": {attaches_to: {name: google_compute_region_instant_snapshot}}
  "google_compute_snapshot_iam_*": {attaches_to: {name: google_compute_snapshot}}
  "google_compute_storage_pool_iam_*": {attaches_to: {name: google_compute_storage_pool}}
  "google_compute_subnetwork_iam_*": {attaches_to: {subnetwork: google_compute_subnetwork}}
  "google_container_analysis_note_iam_*": {attaches_to: {note: google_container_analysis_note}}
  "google_data_catalog_entry_group_iam_*": {attaches_to: {entry_group: google_data_catalog_entry_group}}
  "google_data_catalog_policy_tag_iam_*": {attaches_to: {policy_tag: google_data_catalog_policy_tag}}
  "google_data_catalog_tag_template_iam_*": {attaches_to: {tag_template: google_data_catalog_tag_template}}
  "google_data_catalog_taxonomy_iam_*": {attaches_to: {taxonomy: google_data_catalog_taxonomy}}
  "google_data_fusion_instance_iam_*": {attaches_to: {name: google_data_fusion_instance}}
  "google_dataplex_aspect_type_iam_*": {attaches_to: {aspect_type_id: google_dataplex_aspect_type}}
  "google_dataplex_asset_iam_*": {attaches_to: {asset: google_dataplex_asset}}
  "google_dataplex_datascan_iam_*": {attaches_to: {data_scan_id: google_dataplex_datascan}}
  "google_dataplex_entry_group_iam_*": {attaches_to: {entry_group_id: google_dataplex_entry_group}}
  "google_dataplex_entry_type_iam_*": {attaches_to: {entry_type_id: google_dataplex_entry_type}}
  "google_dataplex_glossary_iam_*": {attaches_to: {glossary_id: google_dataplex_glossary}}
  "google_dataplex_lake_iam_*": {attaches_to: {lake: google_dataplex_lake}}
  "google_dataplex_task_iam_*": {attaches_to: {task_id: google_dataplex_task}}
  "google_dataplex_zone_iam_*": {attaches_to: {dataplex_zone: google_dataplex_zone}}
  "google_dataproc_autoscaling_policy_iam_*": {attaches_to: {policy_id: google_dataproc_autoscaling_policy}}
  "google_dataproc_cluster_iam_*": {attaches_to: {cluster: google_dataproc_cluster}}
  "google_dataproc_job_iam_*": {attaches_to: {job_id: google_dataproc_job}}
  "google_dataproc_metastore_database_iam_*": {attaches_to: {service_id: google_dataproc_metastore_service}}
  "google_dataproc_metastore_federation_iam_*": {attaches_to: {federation_id: google_dataproc_metastore_federation}}
  "google_dataproc_metastore_service_iam_*": {attaches_to: {service_id: google_dataproc_metastore_service}}
  "google_dataproc_metastore_table_iam_*": {attaches_to: {service_id: google_dataproc_metastore_service}}
  "google_dns_managed_zone_iam_*": {attaches_to: {managed_zone: google_dns_managed_zone}}
  "google_endpoints_service_iam_*": {attaches_to: {service_name: google_endpoints_service}}
  "google_gemini_repository_group_iam_*": {attaches_to: {repository_group_id: google_gemini_repository_group}}
  "google_gke_backup_backup_plan_iam_*": {attaches_to: {name: google_gke_backup_backup_plan}}
  "google_gke_backup_restore_plan_iam_*": {attaches_to: {name: google_gke_backup_restore_plan}}
  "google_gke_hub_feature_iam_*": {attaches_to: {name: google_gke_hub_feature}}
  "google_gke_hub_membership_iam_*": {attaches_to: {membership_id: google_gke_hub_membership}}
  "google_gke_hub_scope_iam_*": {attaches_to: {scope_id: google_gke_hub_scope}}
  "google_healthcare_consent_store_iam_*": {attaches_to: {consent_store_id: google_healthcare_consent_store}}
  "google_healthcare_dataset_iam_*": {attaches_to: {dataset_id: google_healthcare_dataset}}
  "google_healthcare_dicom_store_iam_*": {attaches_to: {dicom_store_id: google_healthcare_dicom_store}}
  "google_healthcare_fhir_store_iam_*": {attaches_to: {fhir_store_id: google_healthcare_fhir_store}}
  "google_healthcare_hl7_v2_store_iam_*": {attaches_to: {hl7_v2_store_id: google_healthcare_hl7_v2_store}}
  "google_iam_workforce_pool_iam_*": {attaches_to: {workforce_pool_id: google_iam_workforce_pool}}
  "google_iam_workload_identity_pool_iam_*":
    {attaches_to: {workload_identity_pool_id: google_iam_workload_identity_pool}}
  "google_kms_crypto_key_iam_*": {attaches_to: {crypto_key_id: google_kms_crypto_key}}
  "google_kms_ekm_connection_iam_*": {attaches_to: {name: google_kms_ekm_connection}}
  "google_kms_key_ring_iam_*": {attaches_to: {key_ring_id: google_kms_key_ring}}
  "google_logging_log_view_iam_*": {attaches_to: {name: google_logging_log_view}}
  "google_network_connectivity_hub_iam_*": {attaches_to: {hub: google_network_connectivity_hub}}
  "google_network_security_address_group_iam_*": {attaches_to: {name: google_network_security_address_group}}
  "google_notebooks_instance_iam_*": {attaches_to: {instance_name: google_notebooks_instance}}
  "google_notebooks_runtime_iam_*": {attaches_to: {runtime_name: google_notebooks_runtime}}
  "google_privateca_ca_pool_iam_*": {attaches_to: {ca_pool: google_privateca_ca_pool}}
  "google_privateca_certificate_template_iam_*":
    {attaches_to: {certificate_template: google_privateca_certificate_template}}
  "google_pubsub_schema_iam_*": {attaches_to: {schema: google_pubsub_schema}}
  "google_pubsub_subscription_iam_*": {attaches_to: {subscription: google_pubsub_subscription}}
  "google_pubsub_topic_iam_*": {attaches_to: {topic: google_pubsub_topic}}
  "google_scc_source_iam_*": {attaches_to: {source: google_scc_source}}
  "google_scc_v2_organization_source_iam_*": {attaches_to: {source: google_scc_v2_organization_source}}
  "google_secret_manager_regional_secret_iam_*": {attaches_to: {secret_id: google_secret_manager_regional_secret}}
  "google_secret_manager_secret_iam_*": {attaches_to: {secret_id: google_secret_manager_secret}}
  "google_secure_source_manager_instance_iam_*": {attaches_to: {instance_id: google_secure_source_manager_instance}}
  "google_secure_source_manager_repository_iam_*":
    {attaches_to: {repository_id: google_secure_source_manager_repository}}
  "google_service_account_iam_*": {attaches_to: {service_account_id: google_service_account}}
  "google_service_directory_namespace_iam_*": {attaches_to: {name: google_service_directory_namespace}}
  "google_service_directory_service_iam_*": {attaches_to: {name: google_service_directory_service}}
  "google_sourcerepo_repository_iam_*": {attaches_to: {repository: google_sourcerepo_repository}}
  "google_spanner_database_iam_*": {attaches_to: {database: google_spanner_database}}
  "google_spanner_instance_iam_*": {attaches_to: {instance: google_spanner_instance}}
  "google_storage_bucket_iam_*": {attaches_to: {bucket: google_storage_bucket}}
  "google_storage_managed_folder_iam_*": {attaches_to: {managed_folder: google_storage_managed_folder}}
  "google_tags_tag_key_iam_*": {attaches_to: {tag_key: google_tags_tag_key}}
  "google_tags_tag_value_iam_*": {attaches_to: {tag_value: google_tags_tag_value}}
  "google_vertex_ai_reasoning_engine_iam_*": {attaches_to: {reasoning_engine: google_vertex_ai_reasoning_engine}}
  "google_workbench_instance_iam_*": {attaches_to: {name: google_workbench_instance}}
  "google_workstations_workstation_config_iam_*":
    {attaches_to: {workstation_config_id: google_workstations_workstation_config}}
  "google_workstations_workstation_iam_*": {attaches_to: {workstation_id: google_workstations_workstation}}

  # A member is an echo in the binding of its role. It is none in a policy, whose next apply takes that grant away.
  google_project_iam_binding:
    attaches_to: {project: google_project}
    echoes:
      members: [{of: google_project_iam_member, value: member, link: {project: [project], role: [role]}}]
  google_folder_iam_binding:
    attaches_to: {folder: google_folder}
    echoes:
      members: [{of: google_folder_iam_member, value: member, link: {folder: [folder], role: [role]}}]
  google_organization_iam_binding:
    account_wide: true
    echoes:
      members: [{of: google_organization_iam_member, value: member, link: {org_id: [org_id], role: [role]}}]
  google_service_account_iam_binding:
    echoes:
      members: [{of: google_service_account_iam_member, value: member,
                 link: {service_account_id: [service_account_id], role: [role]}}]
  google_storage_bucket_iam_binding:
    echoes:
      members: [{of: google_storage_bucket_iam_member, value: member, link: {bucket: [bucket], role: [role]}}]
  google_kms_key_ring_iam_binding:
    echoes:
      members: [{of: google_kms_key_ring_iam_member, value: member, link: {key_ring_id: [key_ring_id], role: [role]}}]
  google_kms_crypto_key_iam_binding:
    echoes:
      members: [{of: google_kms_crypto_key_iam_member, value: member,
                 link: {crypto_key_id: [crypto_key_id], role: [role]}}]
  google_secret_manager_secret_iam_binding:
    echoes:
      members: [{of: google_secret_manager_secret_iam_member, value: member,
                 link: {secret_id: [secret_id], project: [project], role: [role]}}]
  google_pubsub_topic_iam_binding:
    echoes:
      members: [{of: google_pubsub_topic_iam_member, value: member,
                 link: {topic: [topic], project: [project], role: [role]}}]
  google_pubsub_subscription_iam_binding:
    echoes:
      members: [{of: google_pubsub_subscription_iam_member, value: member,
                 link: {subscription: [subscription], project: [project], role: [role]}}]
  google_bigquery_dataset_iam_binding:
    echoes:
      members: [{of: google_bigquery_dataset_iam_member, value: member,
                 link: {dataset_id: [dataset_id], project: [project], role: [role]}}]
  google_artifact_registry_repository_iam_binding:
    echoes:
      members: [{of: google_artifact_registry_repository_iam_member, value: member,
                 link: {repository: [repository], project: [project], location: [location], role: [role]}}]
  google_cloud_run_v2_service_iam_binding:
    echoes:
      members: [{of: google_cloud_run_v2_service_iam_member, value: member,
                 link: {name: [name], project: [project], location: [location], role: [role]}}]
  google_cloud_run_service_iam_binding:
    echoes:
      members: [{of: google_cloud_run_service_iam_member, value: member,
                 link: {service: [service], project: [project], location: [location], role: [role]}}]
  google_cloudfunctions2_function_iam_binding:
    echoes:
      members: [{of: google_cloudfunctions2_function_iam_member, value: member,
                 link: {cloud_function: [cloud_function], project: [project], location: [location], role: [role]}}]
