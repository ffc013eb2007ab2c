# What the words in names and values mean, for any provider. docs/catalog.md explains the rules that use them.
# Spaces part the entries. Each is a regular expression for whole words, in lower case and joined by `_`, in which `~`
# is the rest of a word.

# What a name is about. Where it has several topics, the last one decides.
topics:
  # Phrases that only look like a topic.
  neutral: >-
    public_keys? private_keys? ssh_keys? private_ips? private_ipv4 private_dns~ major_version_upgrade public_dns~
    http_(only|version|method|status|header~|get|endpoint|put|redirect)~ log_(level|format) log_analytics
    sign_(in|up|out|on) auth_token validation_(method|domain|option~) verification_message copy_tags_to_~
    name_for_rotation alert_(schema|duration) query_validation build_logs log_(bin|temp)[a-z_]* ssl_certificates
    http_protocol_ipv6 slow_query_log alerts_storage application_insights_(key|connection_string)
    snapshot_(id|arn|name|cluster)~ restore_(backup|to_point)[a-z_]* https?_health_check deny_maintenance require_partition public_service_connect cidr_blocks?
    block_(device|size|storage)~
  # To have one at all is to be more open.
  opens: >-
    public_ips? public_ipv4 external_ips? nat_ip access_config host_path host_port
  # To turn one on is to be more open.
  exposes: >-
    public~ anonymous unauthenticated unauthorized guests? insecure unencrypted unsafe unrestricted untrusted
    unverified unsigned plaintext cleartext privileged privilege_escalation legacy_(abac|auth~) abac
    admin(_user|_account)?_enabled ^admin$ local_(auth|account|user)~ basic_auth~ password_auth~ shared_(access_)?key
    access_keys?_(auth~|metadata_writes|enabled) host_(network|pid|ipc) share_process
    external_(access|principals|sharing|users) internet ip_forward~ debug~ data_trace ftps? sftp http serial_port
    project_ssh_keys ssh_(access|enabled) root_access run_command execute_command force_(destroy|delete|push)~
    allows?_deletions api_termination cross_tenant allow_all automount (kube|kubernetes)_dashboard
    issue_client_certificate open_access auto_accept fail_open
    permanent_delete tls_?1_?[01] ssl_?v?[23]0? (tls_)?[a-z0-9_]*(rsa|cbc|des)[a-z0-9_]*_ciphers
  # To turn one off or remove it is to lose a protection. A switch inside such a block is one too.
  protects: >-
    encrypt~ kms cmk cmek sse tde customer_(managed|provided)_key~ key_vault_(key|reference)~ guardrails? logs? logging audit~ backups?
    final_snapshot point_in_time pitr retention versioning soft_delete protect~ immutab~ legal_hold object_lock tls
    ssl https mtls hsts secure mfa multi_factor two_factor rbac role_based os_?login shielded vtpm integrity
    confidential attestation isolat~ rotat~ scan~ dnssec waf firewall web_acl
    security_(policy|alert|center|posture|monitor)~ network_policy defender threat vulnerabilit~ guardduty malware
    ddos quarantine password_policy content_trust trust_policy binary_authorization permissions?_boundary
    uniform_bucket_level_access non_root read_?only sandbox~ source_dest_check iap
  # The same, but what is inside such a block says nothing by being there.
  holds: >-
    auth authn authz authenticat~ authoriz~ aad azure_?ad active_directory entra iam identity private internal vpc
    subnets? subnetwork vnet virtual_network network_(acls?|rules?|rule_?set) security certs? certificates? validat~
    verif~ sign(ed|ing|ers?|off|atures?) approv~ reviewers? reviews? lock(ed)? recovery snapshots? monitoring insights
    tracing x_?ray diagnostics? alerts? detection inspect~ multi_az multi_region (zone|geo)_redundan~
    high_availability failover dead_letter dlq auto(matic)?_(minor_version_|os_)?(upgrade|repair|update|patch)~
    version_upgrade patching expir~ restrict(ions?|ed) masked redact~ captcha enforce~ required?

# Inside a document or a manifest, whose keys may be the user's own, only a switch with one of these words counts. One of
# these is a control even where it is read-only.
grave: >-
  public~ anonymous unauthenticated insecure privileged encrypt~ tls ssl https mtls auth authenticat~ rbac network_policy
  protect~
# In a block or a type with one of these names, no word means protection or exposure.
harmless: >-
  health_?checks? probes? monitor_config load_balancer_monitor dashboards? affinity tolerations? metrics?

# These turn any topic round.
negations: >-
  no not non disabled? skip without ignore excluded? suppress bypass omit opt_out
# These turn an exposure round, and protect by themselves.
stoppers: >-
  ^block blocked access_block deny prevent prevention restrict reject drop_invalid

# A name of only these words is named by its block, or at the top by its type.
generic: >-
  enabled? disabled? is status state mode type level value default action policy config~ settings? options? id arn
  name key method days in period duration count active tier version minimum min
# A name that ends in one of these holds a detail of its topic, whose removal switches nothing off.
details: >-
  window prefix suffix format description time schedule timeout size port path label tags? region frequency priority
  snapshot_identifier message subject template filter pattern location ttl version zone addresse?s? domain hour minute day
  seconds
# A name that ends in one of these holds a word from a fixed list, in whatever letter case.
choices: >-
  mode type policy state status level access action protocols? schemes? visibility settings? options? method strategy
  algorithm ingress effect enforcement privacy acl tokens mutability exposure
# A name that ends in one of these holds text that someone chose.
free_text: >-
  names? id ids arn description title label key prefix suffix path message text comment bucket namespace alias
  statistic stage category metric unit

values:
  "off": >-
    disabled? off none false no inactive suspended never 0 deactivated unspecified
  # From the most open to the strictest.
  open: >-
    public~ anonymous unauthenticated internet~ everyone all_?(authenticated_?)?users allow_all all_allowed
    unrestricted unconfined
    (rsa|hmac_?)?(sha_?1|md5) 3?des rc4 rsa_?1024
  plain: >-
    external allow allowed accept http plaintext cleartext unencrypted insecure mutable ftp legacy match_viewer
    (aws|service|platform|google|microsoft)_(owned|managed|key)~ no_(auth|encrypt|prefer)~
  lenient: >-
    optional prefer~ audit~ alert detection monitor warn count dry_?run permissive inherited passive pass_?through
  safe: >-
    private internal http2 grpc https tls ssl ftps encrypt~ secure~ immutable iam vpc authenticated restricted
  strict: >-
    required? enforced? enforcing mandatory deny block blocked drop reject prevention strict~ verify_(full|ca) kms cmk customer~

# Numbers and durations that are safer when they are higher, and when they are lower.
higher: >-
  retention retain~ min(imum)?_(password_)?length password_(reuse|history)~ key_(size|length|bits) rsa_bits
  approv~_(review_)?count approvals_required required_approv~ (deletion|recovery)_window backtrack_window soft_delete
lower: >-
  rotation_(period|interval|days) rotate_after max(imum)?_password_age max(imum)?_session_duration session_duration
  token_(explicit_)?(max_)?(ttl|lifetime) secret_id_ttl

# Names of lists of who or what is let in. In these, a wildcard or the whole internet is an opening.
admits: >-
  allow~ authori[sz]ed trusted permitted white_?list~ sources? ingress inbound cidrs? ips? ranges? address_prefix~
  origins? principals? members? users? groups? accounts? entity actions permissions? verbs scopes? roles? capabilities
  audiences? subjects? bound
# Of those, the ones in which every address is a caller who is let in.
admits_addresses: >-
  allow~ authori[sz]ed trusted permitted white_?list~ source_(ip|range|cidr|address)~ ingress inbound
  ip_(rules?|filter~|restrictions?|range_filter) access_cidrs? bound_cidrs firewall
# Names in which a wide entry lets nobody in.
keeps_out: >-
  deny denied block(ed|list)~ blacklist~ exclu~ except~ not drop destination~ dest egress outbound routes? target~ nat headers
