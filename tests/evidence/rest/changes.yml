# Changes by hand on Azure and Google Cloud, each with one call. They are model-written, in the APIs' documented shapes.
#
# `own` identifies the resource, and `was` and `live` are what drifted. Without `live`, the resource is gone. `other` is
# a live value that the call does not lead to. The call is `at` the resource's id, or on a `child` of it, and `graph` is
# a change that Resource Graph recorded. `not` marks a call about something else, and `unclear` one that has no value.

- type: azurerm_linux_virtual_machine
  own: {id: ARM/Compute/virtualMachines/OURS, os_disk: [{disk_size_gb: 30}]}
  was: {size: Standard_B2s}
  live: {size: Standard_D4s_v3}
  other: {size: Standard_D8s_v3}
  call: Compute/virtualMachines/write
  request: {properties: {hardwareProfile: {vmSize: Standard_D4s_v3}}}
- {type: azurerm_linux_virtual_machine, own: {id: ARM/Compute/virtualMachines/OURS}, was: {size: Standard_B2s},
   live: {size: Standard_D4s_v3}, call: Compute/virtualMachines/deallocate/action, not: true}
- {type: azurerm_linux_virtual_machine, own: {id: ARM/Compute/virtualMachines/OURS}, was: {size: Standard_B2s},
   live: {size: Standard_D4s_v3}, call: Compute/virtualMachines/extensions/write, child: /extensions/agent, not: true}
- {type: azurerm_managed_disk, own: {id: ARM/Compute/disks/OURS}, was: {disk_size_gb: 64}, live: {disk_size_gb: 128},
   other: {disk_size_gb: 256}, call: Compute/disks/write, request: {properties: {diskSizeGB: 128}}}
- {type: azurerm_managed_disk, own: {id: ARM/Compute/disks/OURS}, was: {storage_account_type: Standard_LRS},
   live: {storage_account_type: Premium_LRS}, other: {storage_account_type: Premium_ZRS}, call: Compute/disks/write,
   request: {sku: {name: Premium_LRS}}}
- {type: azurerm_managed_disk, own: {id: ARM/Compute/disks/OURS}, call: Compute/disks/delete}
- {type: azurerm_mssql_server, own: {id: ARM/Sql/servers/OURS}, was: {minimum_tls_version: "1.2"},
   live: {minimum_tls_version: "1.0"}, other: {minimum_tls_version: "1.1"}, call: Sql/servers/write,
   request: {properties: {minimalTlsVersion: "1.0"}}}
- {type: azurerm_mssql_server, own: {id: ARM/Sql/servers/OURS}, was: {public_network_access_enabled: false},
   live: {public_network_access_enabled: true}, call: Sql/servers/write, request: {properties: {publicNetworkAccess: Enabled}}}
- {type: azurerm_mssql_server, own: {id: ARM/Sql/servers/OURS}, was: {public_network_access_enabled: false},
   live: {public_network_access_enabled: true}, call: Sql/servers/databases/delete, child: /databases/app, not: true}
- {type: azurerm_mssql_firewall_rule, own: {id: ARM/Sql/servers/OURS/firewallRules/office, server_id: ARM/Sql/servers/OURS},
   was: {start_ip_address: 192.0.2.1, end_ip_address: 192.0.2.9}, live: {start_ip_address: 0.0.0.0, end_ip_address: 255.255.255.255},
   other: {start_ip_address: 0.0.0.0, end_ip_address: 9.9.9.9}, call: Sql/servers/firewallRules/write,
   request: {properties: {startIpAddress: 0.0.0.0, endIpAddress: 255.255.255.255}}}
- {type: azurerm_mssql_database, own: {id: ARM/Sql/servers/OURS/databases/app}, at: ARM/Sql/servers/OURS, call: Sql/servers/delete}
- {type: azurerm_mssql_database, own: {id: ARM/Sql/servers/OURS/databases/app}, was: {sku_name: S0}, live: {sku_name: S3},
   other: {sku_name: S4}, call: Sql/servers/databases/write, request: {location: West Europe, sku: {name: S3, tier: Standard}}}
- {type: azurerm_servicebus_namespace, own: {id: ARM/ServiceBus/namespaces/OURS}, was: {local_auth_enabled: false},
   live: {local_auth_enabled: true}, call: ServiceBus/namespaces/write, request: {properties: {disableLocalAuth: false}}}
- {type: azurerm_servicebus_namespace, own: {id: ARM/ServiceBus/namespaces/OURS}, was: {local_auth_enabled: false},
   live: {local_auth_enabled: true}, call: ServiceBus/namespaces/write, request: {properties: {disableLocalAuth: true}}, not: true}
- {type: azurerm_container_registry, own: {id: ARM/ContainerRegistry/registries/OURS}, was: {admin_enabled: false},
   live: {admin_enabled: true}, call: ContainerRegistry/registries/write, request: {properties: {adminUserEnabled: true}}}
- {type: azurerm_container_registry, own: {id: ARM/ContainerRegistry/registries/OURS, anonymous_pull_enabled: true},
   was: {admin_enabled: false}, live: {admin_enabled: true}, call: ContainerRegistry/registries/write,
   request: {properties: {anonymousPullEnabled: true}}, not: true}
- {type: azurerm_redis_cache, own: {id: ARM/Cache/redis/OURS}, was: {non_ssl_port_enabled: false},
   live: {non_ssl_port_enabled: true}, call: Cache/redis/write, request: {properties: {enableNonSslPort: true}}}
- {type: azurerm_redis_cache, own: {id: ARM/Cache/redis/OURS}, was: {capacity: 1}, live: {capacity: 3}, other: {capacity: 4},
   call: Cache/redis/write, request: {properties: {sku: {name: Standard, family: C, capacity: 3}}}}
- {type: azurerm_linux_web_app, own: {id: ARM/Web/sites/OURS}, was: {https_only: true}, live: {https_only: false},
   call: Web/sites/write, request: {location: westeurope, properties: {httpsOnly: false, enabled: true}}}
- {type: azurerm_linux_web_app, own: {id: ARM/Web/sites/OURS}, was: {site_config: [{ftps_state: Disabled}]},
   live: {site_config: [{ftps_state: AllAllowed}]}, other: {site_config: [{ftps_state: FtpsOnly}]},
   call: Web/sites/config/write, child: /config/web, request: {properties: {ftpsState: AllAllowed}}}
- {type: azurerm_linux_web_app, own: {id: ARM/Web/sites/OURS}, was: {app_settings: {MODE: a}}, live: {app_settings: {MODE: b}},
   call: Web/sites/config/write, child: /config/appsettings, unclear: true}
- type: azurerm_kubernetes_cluster
  own: {id: ARM/ContainerService/managedClusters/OURS}
  was: {api_server_access_profile: [{authorized_ip_ranges: [192.0.2.0/24]}]}
  live: {api_server_access_profile: [{authorized_ip_ranges: [192.0.2.0/24, 0.0.0.0/0]}]}
  other: {api_server_access_profile: [{authorized_ip_ranges: [192.0.2.0/24, 198.51.100.0/24]}]}
  call: ContainerService/managedClusters/write
  request: {location: westeurope, properties: {apiServerAccessProfile: {authorizedIPRanges: [192.0.2.0/24, 0.0.0.0/0]}}}
- {type: azurerm_kubernetes_cluster, own: {id: ARM/ContainerService/managedClusters/OURS}, was: {local_account_disabled: true},
   live: {local_account_disabled: false}, call: ContainerService/managedClusters/write, request: {properties: {disableLocalAccounts: false}}}
- {type: azurerm_kubernetes_cluster, own: {id: ARM/ContainerService/managedClusters/OURS}, was: {local_account_disabled: true},
   live: {local_account_disabled: false}, call: ContainerService/managedClusters/listClusterAdminCredential/action, not: true}
- type: azurerm_key_vault
  own: {id: ARM/KeyVault/vaults/OURS}
  was: {network_acls: [{default_action: Deny, ip_rules: []}]}
  live: {network_acls: [{default_action: Deny, ip_rules: [203.0.113.7/32]}]}
  other: {network_acls: [{default_action: Deny, ip_rules: [203.0.113.70/32]}]}
  call: KeyVault/vaults/write
  request: {properties: {networkAcls: {defaultAction: Deny, ipRules: [{value: 203.0.113.7/32}]}}}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {network_acls: [{ip_rules: []}]},
   live: {network_acls: [{ip_rules: [203.0.113.7/32]}]}, other: {network_acls: [{ip_rules: [203.0.113.70/32]}]},
   graph: {"properties.networkAcls.ipRules[0].value": ["null", 203.0.113.7/32]}}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {tags: {env: prod}}, live: {tags: {env: test}},
   other: {tags: {env: dev}}, call: Resources/tags/write, child: /providers/Microsoft.Resources/tags/default,
   request: {operation: Merge, properties: {tags: {env: test}}}}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {tags: {env: prod, a: b}}, live: {tags: {a: b}},
   call: Resources/tags/write, request: {operation: Delete, properties: {tags: {env: prod}}}}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {tags: {env: prod}}, live: {tags: {env: test}},
   call: KeyVault/vaults/write, request: {tags: "******"}, unclear: true}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {tags: {env: prod, a: b}}, live: {tags: {a: b}},
   graph: {tags.env: [prod, "null"]}}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, was: {tags: {env: prod}}, live: {tags: {}},
   call: KeyVault/vaults/write, request: {tags: true}, unclear: true}
- {type: azurerm_key_vault, own: {id: ARM/KeyVault/vaults/OURS}, call: Authorization/roleAssignments/delete,
   child: /providers/Microsoft.Authorization/roleAssignments/one, not: true}
- {type: azurerm_key_vault_access_policy, own: {id: ARM/KeyVault/vaults/OURS/objectId/abc, key_vault_id: ARM/KeyVault/vaults/OURS, object_id: abc},
   was: {secret_permissions: [Get]}, live: {secret_permissions: [Get, Purge]}, other: {secret_permissions: [Get, Set]},
   call: KeyVault/vaults/accessPolicies/write, at: ARM/KeyVault/vaults/OURS/accessPolicies/add,
   request: {properties: {accessPolicies: [{objectId: abc, permissions: {secrets: [get, purge]}}]}}}
- {type: azurerm_storage_account, own: {id: ARM/Storage/storageAccounts/OURS}, was: {blob_properties: [{versioning_enabled: true}]},
   live: {blob_properties: [{versioning_enabled: false}]}, call: Storage/storageAccounts/blobServices/write,
   child: /blobServices/default, request: {properties: {isVersioningEnabled: false}}}
- type: azurerm_storage_account
  own: {id: ARM/Storage/storageAccounts/OURS}
  was: {blob_properties: [{delete_retention_policy: [{days: 30}], container_delete_retention_policy: [{days: 1}]}]}
  live: {blob_properties: [{delete_retention_policy: [{days: 1}], container_delete_retention_policy: [{days: 1}]}]}
  call: Storage/storageAccounts/blobServices/write
  child: /blobServices/default
  request: {properties: {containerDeleteRetentionPolicy: {days: 1}}}
  not: true
- {type: azurerm_storage_account, own: {id: ARM/Storage/storageAccounts/OURS}, was: {account_replication_type: GRS},
   live: {account_replication_type: LRS}, other: {account_replication_type: ZRS}, graph: {sku.name: [Standard_GRS, Standard_LRS]}}
- {type: azurerm_storage_account_network_rules, own: {id: ARM/Storage/storageAccounts/OURS, storage_account_id: ARM/Storage/storageAccounts/OURS},
   was: {default_action: Deny}, live: {default_action: Allow}, call: Storage/storageAccounts/write,
   request: {properties: {networkAcls: {defaultAction: Allow, bypass: AzureServices}}}}
- type: azurerm_network_security_rule
  own: {id: ARM/Network/networkSecurityGroups/OURS/securityRules/ssh, name: ssh, access: Allow, direction: Inbound,
        protocol: Tcp, priority: 100, destination_port_range: "22"}
  was: {source_address_prefix: 10.0.0.0/8}
  live: {source_address_prefix: "*"}
  other: {source_address_prefix: 198.51.100.0/24}
  call: Network/networkSecurityGroups/write
  at: ARM/Network/networkSecurityGroups/OURS
  request: {location: westeurope, properties: {securityRules: [{name: ssh, properties: {access: Allow, direction: Inbound,
            protocol: Tcp, priority: 100, destinationPortRange: "22", sourceAddressPrefix: "*"}}]}}
- type: azurerm_network_security_group
  own: {id: ARM/Network/networkSecurityGroups/OURS}
  was: {security_rule: [&ssh {name: ssh, access: Allow, direction: Inbound, protocol: Tcp, priority: 100,
        destination_port_range: "22", source_address_prefix: 10.0.0.0/8}]}
  live: {security_rule: [{<<: *ssh, source_address_prefix: "*"}]}
  other: {security_rule: [{<<: *ssh, source_address_prefix: 198.51.100.0/24}]}
  graph: {"properties.securityRules[0].properties.sourceAddressPrefix": [10.0.0.0/8, "*"]}
- {type: azurerm_network_security_group, own: {id: ARM/Network/networkSecurityGroups/OURS}, was: {security_rule: [*ssh]},
   live: {security_rule: []}, call: Network/networkSecurityGroups/securityRules/delete, child: /securityRules/ssh}
- {type: azurerm_network_security_group, own: {id: ARM/Network/networkSecurityGroups/OURS}, was: {security_rule: [*ssh]},
   live: {security_rule: []}, call: Network/networkSecurityGroups/securityRules/delete, child: /securityRules/ssh2, not: true}
- {type: azurerm_route_table, own: {id: ARM/Network/routeTables/OURS}, was: {route: []},
   live: {route: [{name: out, address_prefix: 0.0.0.0/0, next_hop_type: Internet}]},
   other: {route: [{name: out, address_prefix: 0.0.0.0/1, next_hop_type: Internet}]}, call: Network/routeTables/routes/write,
   child: /routes/out, request: {properties: {addressPrefix: 0.0.0.0/0, nextHopType: Internet}}}
- {type: azurerm_subnet_network_security_group_association, own: {id: ARM/Network/virtualNetworks/OURS/subnets/a,
   subnet_id: ARM/Network/virtualNetworks/OURS/subnets/a, network_security_group_id: ARM/Network/networkSecurityGroups/web},
   call: Network/virtualNetworks/subnets/write, request: {properties: {addressPrefix: 10.0.0.0/24}}}
- {type: azurerm_role_assignment, own: {id: ARM/Authorization/roleAssignments/OURS}, call: Authorization/roleAssignments/delete}
- {type: azurerm_log_analytics_workspace, own: {id: ARM/OperationalInsights/workspaces/OURS}, was: {retention_in_days: 365},
   live: {retention_in_days: 30}, other: {retention_in_days: 60}, graph: {properties.retentionInDays: ["365", "30"]}}
- {type: azurerm_postgresql_flexible_server, own: {id: ARM/DBforPostgreSQL/flexibleServers/OURS}, was: {backup_retention_days: 35},
   live: {backup_retention_days: 7}, other: {backup_retention_days: 14}, call: DBforPostgreSQL/flexibleServers/write,
   request: {properties: {backup: {backupRetentionDays: 7}}}}
- {type: azurerm_public_ip, own: {id: ARM/Network/publicIPAddresses/OURS}, graph: null}

- {type: google_sql_database_instance, own: {id: OURS, project: acme}, was: {settings: [{tier: db-f1-micro}]},
   live: {settings: [{tier: db-custom-2-7680}]}, other: {settings: [{tier: db-custom-4-7680}]}, at: projects/acme/instances/OURS,
   call: cloudsql cloudsql.instances.update, request: {body: {settings: {tier: db-custom-2-7680}}, instance: OURS, project: acme}}
- type: google_sql_database_instance
  own: {id: OURS, project: acme}
  was: {settings: [{ip_configuration: [{authorized_networks: []}]}]}
  live: {settings: [{ip_configuration: [{authorized_networks: [{name: all, value: 0.0.0.0/0}]}]}]}
  other: {settings: [{ip_configuration: [{authorized_networks: [{name: all, value: 198.51.100.0/24}]}]}]}
  at: instances/OURS
  call: cloudsql cloudsql.instances.update
  request: {body: {settings: {ipConfiguration: {authorizedNetworks: [{name: all, value: 0.0.0.0/0}]}}}}
- {type: google_sql_database_instance, own: {id: OURS, project: acme}, at: projects/acme/instances/OURS,
   call: cloudsql cloudsql.databases.delete, request: {database: app, instance: OURS}, not: true}
- {type: google_sql_database_instance, own: {id: OURS, project: acme}, at: projects/acme/instances/OURS,
   call: spanner google.spanner.admin.instance.v1.InstanceAdmin.DeleteInstance, not: true}
- {type: google_sql_database, own: {id: projects/acme/instances/OURS/databases/app}, at: projects/acme/instances/OURS,
   call: cloudsql cloudsql.databases.delete, request: {database: app, instance: OURS}}
- {type: google_pubsub_subscription, own: {id: projects/acme/subscriptions/OURS}, was: {ack_deadline_seconds: 10},
   live: {ack_deadline_seconds: 60}, other: {ack_deadline_seconds: 61}, call: pubsub google.pubsub.v1.Subscriber.UpdateSubscription,
   request: {subscription: {name: projects/acme/subscriptions/OURS, ackDeadlineSeconds: 60}, updateMask: ackDeadlineSeconds}}
- {type: google_pubsub_subscription, own: {id: projects/acme/subscriptions/OURS, retain_acked_messages: true},
   was: {ack_deadline_seconds: 10}, live: {ack_deadline_seconds: 60}, call: pubsub google.pubsub.v1.Subscriber.UpdateSubscription,
   request: {subscription: {ackDeadlineSeconds: 60, retainAckedMessages: true}, updateMask: retain_acked_messages}, not: true}
- {type: google_pubsub_topic, own: {id: projects/acme/topics/OURS}, call: pubsub google.pubsub.v1.Publisher.DeleteTopic}
- {type: google_kms_crypto_key, own: {id: projects/acme/locations/eu/keyRings/a/cryptoKeys/OURS}, was: {rotation_period: 7776000s},
   live: {rotation_period: ""}, call: cloudkms UpdateCryptoKey, request: {cryptoKey: {name: OURS}, updateMask: "rotationPeriod,nextRotationTime"}}
- {type: google_compute_subnetwork, own: {id: projects/acme/regions/us-east1/subnetworks/OURS}, was: {private_ip_google_access: true},
   live: {private_ip_google_access: false}, call: compute v1.compute.subnetworks.setPrivateIpGoogleAccess, request: {privateIpGoogleAccess: false}}
- {type: google_compute_subnetwork, own: {id: projects/acme/regions/us-east1/subnetworks/OURS}, was: {ip_cidr_range: 10.0.0.0/24},
   live: {ip_cidr_range: 10.0.0.0/20}, other: {ip_cidr_range: 10.0.0.0/16}, call: compute v1.compute.subnetworks.expandIpCidrRange,
   request: {ipCidrRange: 10.0.0.0/20}}
- {type: google_compute_subnetwork, own: {id: projects/acme/regions/us-east1/subnetworks/OURS},
   was: {log_config: [{flow_sampling: 0.5}]}, live: {log_config: []}, call: compute v1.compute.subnetworks.patch,
   request: {logConfig: {enable: false}, fingerprint: abc}}
- {type: google_compute_disk, own: {id: projects/acme/zones/us-east1-b/disks/OURS}, was: {size: 10}, live: {size: 50},
   other: {size: 60}, call: compute v1.compute.disks.resize, request: {sizeGb: "50"}}
- {type: google_compute_instance, own: &vm {id: projects/acme/zones/us-east1-b/instances/OURS}, was: {deletion_protection: true},
   live: {deletion_protection: false}, call: compute v1.compute.instances.setDeletionProtection, request: {deletionProtection: false}}
- {type: google_compute_instance, own: *vm, was: {labels: {env: prod}}, live: {labels: {env: test}}, other: {labels: {env: dev}},
   call: compute v1.compute.instances.setLabels, request: {labels: [{key: env, value: test}], labelFingerprint: abc}}
- {type: google_compute_instance, own: *vm, was: {tags: [web]}, live: {tags: [web, ssh]}, other: {tags: [web, rdp]},
   call: compute v1.compute.instances.setTags, request: {tags: [web, ssh], fingerprint: abc}}
- {type: google_compute_instance, own: *vm, was: {service_account: [{email: a@example.com, scopes: []}]},
   live: {service_account: [{email: b@example.com, scopes: []}]}, other: {service_account: [{email: c@example.com, scopes: []}]},
   call: compute v1.compute.instances.setServiceAccount, request: {email: b@example.com}}
- {type: google_compute_instance, own: *vm, was: {metadata: {a: b}}, live: {metadata: {a: b, serial-port-enable: "true"}},
   call: compute v1.compute.instances.setMetadata, payload: {metadata: {instanceMetadataDelta: {addedMetadataKeys: [serial-port-enable]}}}, unclear: true}
- {type: google_compute_instance, own: *vm, was: {metadata: {a: b}}, live: {metadata: {a: c}},
   call: compute v1.compute.instances.setMetadata, payload: {metadata: {instanceMetadataDelta: {addedMetadataKeys: [ssh-keys]}}}, not: true}
- {type: google_compute_instance, own: *vm, call: compute v1.compute.instances.deleteAccessConfig, not: true}
- {type: google_compute_instance, own: *vm, call: compute beta.compute.instances.delete}
- {type: google_compute_firewall, own: {id: projects/acme/global/firewalls/OURS, source_ranges: [0.0.0.0/0]},
   was: {allow: [{protocol: tcp, ports: ["443"]}]}, live: {allow: [{protocol: tcp, ports: ["443", "22"]}]},
   other: {allow: [{protocol: tcp, ports: ["443", "23"]}]}, call: compute v1.compute.firewalls.patch,
   request: {alloweds: [{IPProtocol: tcp, ports: ["443", "22"]}]}}
- {type: google_compute_firewall, own: {id: projects/acme/global/firewalls/OURS, source_ranges: [0.0.0.0/0], deny: [{protocol: all}]},
   was: {disabled: false}, live: {disabled: true}, call: compute v1.compute.firewalls.patch, request: {disabled: true}}
- {type: google_compute_backend_service, own: {id: projects/acme/global/backendServices/OURS}, was: {timeout_sec: 30},
   live: {timeout_sec: 300}, other: {timeout_sec: 3}, call: compute v1.compute.backendServices.patch,
   request: {timeoutSec: "300", connectionDraining: {drainingTimeoutSec: "3"}}}
- {type: google_container_cluster, own: {id: projects/acme/locations/us-east1-b/clusters/OURS}, was: {enable_legacy_abac: false},
   live: {enable_legacy_abac: true}, at: projects/acme/zones/us-east1-b/clusters/OURS,
   call: container google.container.v1.ClusterManager.SetLegacyAbac, request: {enabled: true}}
- type: google_container_cluster
  own: {id: projects/acme/locations/us-east1/clusters/OURS}
  was: {master_authorized_networks_config: [{cidr_blocks: [{cidr_block: 10.0.0.0/8}]}]}
  live: {master_authorized_networks_config: [{cidr_blocks: [{cidr_block: 0.0.0.0/0}]}]}
  other: {master_authorized_networks_config: [{cidr_blocks: [{cidr_block: 198.51.100.0/24}]}]}
  call: container google.container.v1.ClusterManager.UpdateCluster
  request: {update: {desiredMasterAuthorizedNetworksConfig: {enabled: true, cidrBlocks: [{cidrBlock: 0.0.0.0/0}]}}}
- {type: google_container_cluster, own: {id: projects/acme/locations/us-east1/clusters/OURS}, child: /nodePools/a,
   call: container google.container.v1.ClusterManager.DeleteNodePool, not: true}
- {type: google_service_account, own: {id: projects/acme/serviceAccounts/OURS@acme.iam.gserviceaccount.com, unique_id: 1OURS},
   was: {disabled: true}, live: {disabled: false}, at: projects/-/serviceAccounts/1OURS, call: iam google.iam.admin.v1.EnableServiceAccount}
- {type: google_project_iam_custom_role, own: {id: projects/acme/roles/OURS}, was: {permissions: [a.b.get]},
   live: {permissions: [a.b.get, a.b.delete]}, other: {permissions: [a.b.get, a.b.set]}, call: iam google.iam.admin.v1.UpdateRole,
   request: {role: {included_permissions: [a.b.get, a.b.delete]}, update_mask: {paths: [included_permissions]}}}
- {type: google_logging_project_sink, own: {id: projects/acme/sinks/OURS}, was: {filter: severity>=INFO}, live: {filter: severity>=ERROR},
   other: {filter: severity>=ALERT}, call: logging google.logging.v2.ConfigServiceV2.UpdateSink,
   request: {sink: {filter: severity>=ERROR}, sinkName: projects/acme/sinks/OURS, updateMask: filter}}
- {type: google_dns_record_set, own: {id: projects/acme/managedZones/OURS/rrsets/www.example.com./A}, was: {rrdatas: [192.0.2.1]},
   live: {rrdatas: [192.0.2.2]}, other: {rrdatas: [192.0.2.3]}, at: managedZones/OURS, call: dns dns.changes.create,
   request: {change: {deletions: [{name: www.example.com., type: A, rrdata: [192.0.2.1]}], additions: [{name: www.example.com., type: A, rrdata: [192.0.2.2]}]}}}
- {type: google_project_iam_member, own: {id: OURS/roles/viewer/user:bo@example.com, project: OURS, role: roles/viewer, member: "user:bo@example.com"},
   at: projects/OURS, call: cloudresourcemanager SetIamPolicy,
   payload: {serviceData: {policyDelta: {bindingDeltas: [{action: REMOVE, role: roles/viewer, member: "user:bo@example.com"}]}}}}
- {type: google_project_iam_binding, own: {id: OURS/roles/owner, project: OURS, role: roles/owner}, was: {members: ["user:a@example.com"]},
   live: {members: ["user:a@example.com", "user:bo@example.com"]}, at: projects/OURS, call: cloudresourcemanager SetIamPolicy, not: true,
   payload: {serviceData: {policyDelta: {bindingDeltas: [{action: ADD, role: roles/owner, member: "user:bo@example.com", condition: {expression: "false"}}]}}}}
- {type: google_pubsub_topic_iam_binding, own: {id: projects/acme/topics/OURS/roles/pubsub.publisher, role: roles/pubsub.publisher},
   was: {members: []}, live: {members: [allUsers]}, other: {members: [allAuthenticatedUsers]}, at: projects/acme/topics/OURS,
   call: pubsub google.iam.v1.IAMPolicy.SetIamPolicy, request: {policy: {bindings: [{role: roles/pubsub.publisher, members: [allUsers]}]}}}
- type: google_storage_bucket_iam_policy
  own: {id: b/OURS, bucket: b/OURS}
  was: {policy_data: '{"bindings":[{"role":"roles/storage.admin","members":["user:a@example.com"]}]}'}
  live: {policy_data: '{"bindings":[{"role":"roles/storage.admin","members":["user:a@example.com","user:bo@example.com"]}]}'}
  other: {policy_data: '{"bindings":[{"role":"roles/storage.admin","members":["user:a@example.com","user:cy@example.com"]}]}'}
  at: projects/_/buckets/OURS
  call: storage storage.setIamPermissions
  payload: {serviceData: {policyDelta: {bindingDeltas: [{action: ADD, role: roles/storage.admin, member: "user:bo@example.com"}]}}}
- {type: google_storage_bucket, own: {id: OURS, project: acme}, at: projects/_/buckets/OURS, call: storage storage.buckets.delete}
- {type: google_storage_bucket, own: {id: OURS, project: acme}, was: {public_access_prevention: enforced},
   live: {public_access_prevention: inherited}, at: projects/_/buckets/OURS/objects/a, call: storage storage.objects.create, not: true}
- {type: google_project_service, own: {id: acme/OURS.googleapis.com, project: acme, service: OURS.googleapis.com},
   at: projects/123/services/OURS.googleapis.com, call: serviceusage google.api.serviceusage.v1.ServiceUsage.DisableService}
- {type: google_redis_instance, own: {id: projects/acme/locations/us-east1/instances/OURS}, was: {auth_enabled: true},
   live: {auth_enabled: false}, call: redis google.cloud.redis.v1.CloudRedis.UpdateInstance,
   request: {instance: {name: OURS}, updateMask: auth_enabled}}
