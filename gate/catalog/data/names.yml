# What an attribute's name says when the catalog has no entry for it, for any provider.

# A provider's merged copy of a map, and the map that people write.
merged: {tags_all: tags, effective_labels: labels, terraform_labels: labels, effective_annotations: annotations}

# Patterns for a dotted path. Each covers all that lies beneath it.
cosmetic: [tags, labels, description, "*.description", comment, "*.tags_all", "metadata.labels", volume_tags]
state_only: [timeouts, deletion_policy, "force_delete*", "force_destroy*", force_update, "skip_destroy", "skip_delete*",
             "skip_final_*", "*_on_destroy", "*_on_delete", "*_on_deletion", "wait_for_*", "wait_until_*",
             apply_immediately, create_mode, "*_on_create", "delete_*_on_termination", prevent_duplicate_names,
             verify_connection, poll_interval, operation_preferences,
             "*_wo_version", "final_snapshot_*", allow_overwrite, allow_stopping_for_update]
computed: [etag, "*.etag", "last_modified*", "last_update*", updated_at, update_time, modified_at, modified_time,
           fingerprint, label_fingerprint, tags_fingerprint, metadata_fingerprint,
           modified_on, updated_on, last_seen, last_used, "last_activity*", "metadata.resource_version",
           "metadata.generation"]
# Keys that a cloud or a controller adds.
service_writes: ["*labels.goog-*", "*labels.goog_*", tags.hidden-title, tags.LogDeliveryEnabled, tags.GuardDutyManaged,
                 "tags.kubernetes.io/cluster/*", "*environment_variables.LOG_EXECUTION_ID", "*_target.headers.User-Agent",
                 "tags.hidden-link:*", "tags.hidden-related:*", "tags.aws:*",
                 tags.AmazonECSManaged, "tags.aks-managed-*", "tags.__SYSTEM__*", "tags.ms-resource-usage",
                 "*annotations.*/*status", "*annotations.*/status.*", "*annotations.*/*revision",
                 "*annotations.*/*restartedAt", "*annotations.*/*timestamp", "*annotations.*/last-*",
                 "*annotations.*/*loadbalancer-id", "*annotations.*/user-image", "*labels.*/*last-used",
                 labels.deployment-tool, app_settings.WEBSITE_ENABLE_SYNC_UPDATE_SITE,
                 "*annotations.*/operation-id", "*annotations.*/client-name", "*annotations.*/client-version",
                 "*annotations.serving.knative.dev/creator", "*annotations.serving.knative.dev/lastModifier",
                 "*annotations.run.googleapis.com/urls", "*labels.client.knative.dev/nonce",
                 "*labels.cloud.googleapis.com/location", "*labels.run.googleapis.com/startupProbeType"]

# Patterns for one step of a path, whether an attribute or a map's key. These name a secret itself...
credential: ["*password*", "*passwd*", "*passphrase*", "*secret", "*secrets", "*secret_key*", "*secret_string",
             "*secret_value", "*token", "*tokens", "*api_key", "*apikey", "*private_key*", "*access_key",
             "*credential", "*credentials", "*connection_string*", "*auth_key", "*shared_key", "*license_key",
             "*_pass", pass, pwd, "*_pwd", "*secret_binary", plaintext, encryption_key,
             "*secret_data", "*token_value", "*client_key", "*primary_key", "*secondary_key",
             "*master_key", "*signing_key", "*encryption_key_value", dsn, "*_dsn", authorization,
             "*instrumentation_key", "*conn_string", "*hook_url", "*hook_uri", "*sas_url", "*signed_url",
             "*routing_key", "*integration_key", "*service_key", "*preshared_key", psk, "*_psk", cookie]
# ...and these a place that often holds one among other things.
carrier: ["user_data*", custom_data, "*startup_script", userdata, "cloud_init*", "*env_variables", environment, envs, "*environment_vars", "*environment_variable*", env,
          "*env_vars", app_settings, container_definitions, container_properties, "*kube_config*", kubeconfig,
          # Annotations that hold a copy of a whole object, which may be a Secret.
          "*/last_applied*", "*/original", "*/applied"]
# Maps whose keys are the user's own, so that the general rules say nothing of them.
own_keys: [environment, substitutions, "*variables", "*_vars", "*environment_variable", env, envs, app_settings, data, binary_data, string_data, triggers,
           triggers_replace, keepers, input, output, annotations, labels, "*selector", match_labels, parameters, tags,
           "*_tags", dimensions, headers, "*_headers"]
# Settings of a Helm chart, which are judged like the inside of a document.
chart_values: [set, set_list]
# Text that a service stores and never reads.
own_text: [data_json, value, insecure_value, "content*", body, metadata, "*_template", "*_templates", payload, "*script"]
# Of the attributes that are listed as secret, these are such places too, and hold JSON or YAML.
carrier_documents: [values, configuration_values, yaml_body]
# Inside such a place, the keys whose text is shown.
never_secret: [image, repository, registry, tag, digest, "*version", kind, type, cpu, memory, storage, size, "*pull_policy"]
not_secret: ["*_arn", "*_arns", "*_id", "*_length", "*_age", "*_version", "*_enabled", "*_prevention", http_tokens,
             "*public_key", "*partition_key", "*sort_key", "*kms_key"]
# Whole attributes of providers that have no catalog.
secret_by_type:
  aws_elastic_beanstalk_environment: [setting, all_settings]
  helm_release: [values, set, set_list, set_sensitive, metadata, manifest]
  "kubernetes_secret*": [data, binary_data, metadata.annotations]
  "kubernetes_config_map*": [data, binary_data]
  kubernetes_manifest: [manifest, object]
  kubectl_manifest: [yaml_body, yaml_body_parsed]

# The code or content that an object holds, or the only trace of it.
content: [code_sha256, image_uri, content_md5, md5hash, crc32c]
# Attributes that hold an access policy, which matters where the plan does not show their text.
policy: [policy, access_policies, access_policy, assume_role_policy, policy_data, policy_document, policy_text,
         resource_policy]

# Attributes whose JSON defines containers, the steps of a path beneath which one is defined, and what a key means there.
container_documents: [container_definitions, container_properties, ecs_properties]
containers: [container, containers, init_container, init_containers, security_context]
container_carrier: [command, args, entry_point, docker_labels, options, health_check, credential_specs]
container_controls:
  privileged: {judge: "off", severity: critical, default: "false"}
  allow_privilege_escalation: {judge: "off", default: "true"}
  user: &user {judge: ranked, ranks: ["0 or root or 0:* or root:*", "the image's", "*"], default: "the image's"}
  run_as_user: *user
  run_as_group: &group {judge: ranked, ranks: ["0", "*"], default: "the image's"}
  fs_group: *group
  supplemental_groups: {judge: grants, widens: ["0"]}
  host_process: {judge: "off", severity: critical, default: "false"}
  mount_propagation: {judge: ranked, ranks: [Bidirectional, "*"], default: None}
  run_as_non_root: {judge: "on"}
  readonly_root_filesystem: {judge: "on"}
  read_only_root_filesystem: {judge: "on"}
  add: {judge: grants, default: "*NET_BIND_SERVICE", critical: [ALL, "*SYS_ADMIN", "*SYS_MODULE"]}
  drop: {judge: guards}

# Data sources that describe the account in which a provider works, or one of the cloud's own.
own_identity: [aws_caller_identity, aws_canonical_user_id, "aws_*_service_account", "aws_*_log_delivery_canonical_user_id",
               aws_organizations_organization, google_client_config, google_project]
# The accounts from which AWS's load balancers deliver their logs, in the regions from before August 2022.
cloud_accounts: ["009996457667", "027434742980", "033677994240", "037604701340", "048591011584", "054676820928",
                 "076674570225", "098369216593", "114774131450", "127311923021", "156460612806", "190560391635",
                 "383597477331", "507241528517", "582318560864", "589379963580", "600734575887", "635631232127",
                 "638102146993", "652711504416", "718504428378", "754344448648", "783225319266", "797873946194",
                 "897822967062", "985666609251"]
