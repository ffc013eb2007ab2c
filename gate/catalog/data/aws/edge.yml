types:
  aws_lb: &load_balancer
    controls:
      access_logs.enabled: {judge: on}
      connection_logs.enabled: {judge: on}
      desync_mitigation_mode: {judge: ranked, ranks: [monitor, defensive, strictest], default: defensive}
      drop_invalid_header_fields: {judge: on}
      enable_deletion_protection: {judge: on}
      enable_waf_fail_open: {judge: off, default: false}
      internal: {judge: on}
      security_groups: {judge: grants}
    keys: {subnet_mapping: subnet_id}
    plain: [enable_tls_version_and_cipher_suite_headers]
  aws_alb: *load_balancer
  aws_lb_listener: &listener
    controls:
      default_action.authenticate_cognito: {judge: present}
      default_action.authenticate_oidc: {judge: present}
      default_action.redirect.protocol: {judge: ranked, ranks: [HTTP, HTTPS]}
      mutual_authentication.mode: {judge: ranked, ranks: ["off", passthrough, verify], default: "off"}
      protocol: {judge: grants, widens: [HTTP, TCP, TCP_UDP, UDP]}
      ssl_policy:
        judge: ranked
        ranks: ["*-1-0-*", "*-2015-05", "*-2016-08", "*-FS-2018-06", "*-1-1-*", "*-1-2-*", "*-1-3-*"]
    holds_nothing: true
  aws_alb_listener: *listener
  aws_lb_listener_rule: &listener_rule
    controls:
      action.authenticate_cognito: {judge: present}
      action.authenticate_oidc: {judge: present}
      condition.source_ip.values: {judge: addresses, severity: high}
    # A shared header is how an origin recognises its CDN.
    secret: [condition.http_header.values]
    holds_nothing: true
  aws_alb_listener_rule: *listener_rule
  aws_lb_listener_certificate: {holds_nothing: true}
  aws_lb_target_group: &target_group
    plain: [target_failover, target_group_health]
    holds_nothing: true
  aws_alb_target_group: *target_group
  aws_lb_target_group_attachment: {holds_nothing: true}
  aws_elb:
    controls:
      internal: {judge: on}
      listener.instance_protocol: &in_the_clear {judge: grants, widens: [http, tcp]}
      listener.lb_protocol: *in_the_clear
      security_groups: {judge: grants}
    keys: {listener: lb_port}
    # Auto Scaling groups register and remove instances.
    autoscaled: [instances]

  aws_cloudfront_distribution:
    controls:
      default_cache_behavior.response_headers_policy_id: {judge: present}
      default_cache_behavior.trusted_key_groups: {judge: present}
      default_cache_behavior.viewer_protocol_policy: &viewer_protocol
        judge: ranked
        ranks: [allow-all, redirect-to-https, https-only]
      # Without one, the root can list the origin's bucket.
      default_root_object: {judge: present}
      logging_config.bucket: {judge: pinned}
      ordered_cache_behavior.trusted_key_groups: {judge: present}
      ordered_cache_behavior.viewer_protocol_policy: *viewer_protocol
      origin.custom_origin_config.origin_protocol_policy: {judge: ranked, ranks: [http-only, match-viewer, https-only]}
      origin.domain_name: {judge: pinned}
      origin.origin_access_control_id: {judge: present}
      restrictions.geo_restriction.restriction_type: {judge: ranked, ranks: [none, blacklist, whitelist]}
      # CloudFront's own certificate admits TLS 1.0, whatever the minimum says.
      viewer_certificate.cloudfront_default_certificate: {judge: off}
      viewer_certificate.minimum_protocol_version:
        judge: ranked
        ranks: [SSLv3, TLSv1, TLSv1_2016, "TLSv1.1_*", TLSv1.2_2018, TLSv1.2_2019, "TLSv1.2_202*", "TLSv1.3_*"]
      web_acl_id: {judge: pinned}
    keys: {custom_error_response: error_code, ordered_cache_behavior: path_pattern, origin: origin_id}
    secret: [origin.custom_header.value]
    cosmetic: [comment]
    plain: [default_cache_behavior.forwarded_values, logging_config.include_cookies,
            ordered_cache_behavior.forwarded_values]
    revision: last_modified_time
  aws_wafv2_web_acl:
    controls:
      default_action.block: {judge: present}
      rule_json: {judge: pinned}
    echoes:
      rule:
        - {of: aws_wafv2_web_acl_rule, link: {web_acl_arn: [arn]}, match: {name: name}}
        - {of: aws_wafv2_web_acl_rule_group_association, link: {web_acl_arn: [arn]}, match: {name: rule_name}}
    revision: lock_token
    guard: high
  aws_wafv2_web_acl_association:
    controls:
      web_acl_arn: {judge: pinned}
    guard: high
  aws_wafv2_web_acl_logging_configuration:
    controls:
      log_destination_configs: {judge: guards}
      redacted_fields: {judge: guards}
    guard: high
  # A set can allow or block, so neither direction is the safe one.
  aws_wafv2_ip_set:
    controls:
      addresses: {judge: pinned}
    revision: lock_token

  aws_api_gateway_rest_api:
    controls:
      disable_execute_api_endpoint: {judge: on}
      endpoint_configuration.types: {judge: grants, widens: [EDGE, REGIONAL]}
      # A public API's policy names everyone, and narrows by its conditions.
      policy: &api_policy {judge: policy, severity: high}
    echoes:
      policy:
        - {of: aws_api_gateway_rest_api_policy, link: {rest_api_id: [id]}}
    state_only: [fail_on_warnings, put_rest_api_mode]
  aws_api_gateway_rest_api_policy:
    controls:
      policy: *api_policy
    holds_nothing: true
    guard: high
    attaches_to: {rest_api_id: aws_api_gateway_rest_api}
  aws_api_gateway_resource: {holds_nothing: true}
  aws_api_gateway_integration: {holds_nothing: true}
  aws_api_gateway_method:
    controls:
      api_key_required: {judge: on}
      authorization: &authorization {judge: grants, widens: [NONE]}
      authorization_scopes: {judge: pinned}
      authorizer_id: {judge: pinned}
    holds_nothing: true
  aws_api_gateway_method_settings:
    controls:
      settings.cache_data_encrypted: {judge: on}
      settings.data_trace_enabled: {judge: off, default: false}
      settings.logging_level: {judge: ranked, ranks: ["OFF", ERROR, INFO], default: "OFF"}
    holds_nothing: true
  aws_api_gateway_deployment:
    state_only: [triggers]
    secret: [variables]
    holds_nothing: true
  aws_api_gateway_stage:
    controls:
      access_log_settings.destination_arn: {judge: pinned}
      web_acl_arn: {judge: pinned}
    echoes:
      web_acl_arn:
        - {of: aws_wafv2_web_acl_association, link: {resource_arn: [arn]}}
    secret: [canary_settings.stage_variable_overrides, variables]
  aws_apigatewayv2_api:
    controls:
      cors_configuration.allow_origins: {judge: grants}
      disable_execute_api_endpoint: {judge: on}
    state_only: [fail_on_warnings]
  aws_apigatewayv2_route:
    controls:
      api_key_required: {judge: on}
      authorization_scopes: {judge: pinned}
      authorization_type: *authorization
      authorizer_id: {judge: pinned}
    holds_nothing: true
  aws_apigatewayv2_integration: {holds_nothing: true}
  aws_apigatewayv2_deployment:
    state_only: [triggers]
    holds_nothing: true
  aws_apigatewayv2_stage:
    controls:
      access_log_settings.destination_arn: {judge: pinned}
    keys: {route_settings: route_key}
    # With `auto_deploy`, every change to a route makes a deployment.
    computed: [deployment_id]
    secret: [stage_variables]

  aws_route53_zone:
    controls:
      force_destroy: {judge: off, default: false}
      vpc.vpc_id: {judge: grants}
    echoes:
      vpc:
        - {of: aws_route53_zone_association, link: {zone_id: [zone_id, id]}, match: {vpc_id: vpc_id}}
    keys: {vpc: vpc_id}
    state_only: [force_destroy]
    cosmetic: [comment]
  aws_route53_zone_association: {holds_nothing: true}
  aws_route53_record:
    plain: [failover_routing_policy]

  aws_route53_hosted_zone_dnssec:
    controls:
      signing_status: {judge: ranked, ranks: [NOT_SIGNING, SIGNING], default: SIGNING}
    guard: high
  aws_route53_query_log: {guard: high}
  aws_route53_vpc_association_authorization:
    controls:
      vpc_id: {judge: grants}
    attaches_to: {zone_id: aws_route53_zone}
  "aws_route53domains_*domain":
    controls:
      # Anyone can register a name that has lapsed.
      auto_renew: {judge: on}
      name_server.name: {judge: pinned}
      "*_privacy": {judge: on}

  aws_load_balancer_policy:
    controls:
      policy_attribute.value.Protocol-SSLv3: &old_protocol {judge: off}
      policy_attribute.value.Protocol-TLSv1: *old_protocol
      # This is 1.1, whose dot a path cannot spell.
      "policy_attribute.value.Protocol-TLSv1*1": *old_protocol
  aws_cloudfront_function: {content: [code, live_stage_etag]}
  aws_cloudfront_connection_function: {content: [connection_function_code]}
  aws_cloudfront_response_headers_policy:
    controls:
      cors_config.access_control_allow_origins.items: {judge: grants}
      security_headers_config.content_type_options: {judge: present}
      security_headers_config.frame_options.frame_option: {judge: ranked, ranks: [SAMEORIGIN, DENY]}
      security_headers_config.strict_transport_security.access_control_max_age_sec: {judge: higher}
      security_headers_config.strict_transport_security.include_subdomains: {judge: on}
      security_headers_config.strict_transport_security.override: {judge: on}
      security_headers_config.strict_transport_security.preload: {judge: on}
  # A rule is judged by its parts, so that one which begins to block, or a lower rate limit, passes.
  "aws_wafv2_*":
    controls:
      rule.action.allow: {judge: grants}
      rule.action.block: {judge: present}
      rule.action.captcha: {judge: present}
      rule.action.challenge: {judge: present}
      rule.override_action.none: {judge: present}
      "rule.statement.*_match_statement": {judge: pinned}
      "rule.statement.*_reference_statement": {judge: pinned}
      "rule.statement.*and_statement": {judge: pinned}
      "rule.statement.*not_statement": {judge: pinned}
      "rule.statement.*or_statement": {judge: pinned}
      "rule.statement.*size_constraint_statement": {judge: pinned}
      # These narrow what a rule looks at.
      "rule.statement.*.scope_down_statement": {judge: grants}
      "rule.statement.managed_rule_group_statement.*name": {judge: pinned}
      rule.statement.managed_rule_group_statement.rule_action_override:
        judge: grants
        widens: ["*allow=*", "*count=*"]
      "rule.statement.rate_based_statement.*limit": {judge: lower, unlimited: [0]}
      "rule.statement.rate_based_statement.*_key*": {judge: pinned}
  aws_wafv2_rule_group:
    controls:
      rules_json: {judge: pinned}
  aws_wafv2_web_acl_rule:
    controls:
      action.allow: {judge: grants}
      action.block: {judge: present}
      override_action.none: {judge: present}
      statement: {judge: pinned}
    guard: high
    attaches_to: {web_acl_arn: aws_wafv2_web_acl}
  aws_wafv2_web_acl_rule_group_association:
    controls:
      override_action: {judge: ranked, ranks: [count, none], default: none}
    guard: high
  aws_wafregional_web_acl_association: {guard: high}
  aws_shield_protection: {guard: high}

  "aws_api*_domain_name":
    controls:
      mutual_tls_authentication.truststore_uri: {judge: pinned}
  aws_api_gateway_authorizer:
    controls:
      authorizer_uri: {judge: pinned}
      provider_arns: {judge: grants}
  aws_apigatewayv2_authorizer:
    controls:
      authorizer_uri: {judge: pinned}
      jwt_configuration.audience: {judge: grants}
      jwt_configuration.issuer: {judge: pinned}
  aws_appsync_graphql_api:
    controls:
      additional_authentication_provider.authentication_type: &api_key {judge: grants, widens: [API_KEY]}
      authentication_type: *api_key
      introspection_config: {judge: ranked, ranks: [ENABLED, DISABLED], default: ENABLED}
  aws_appsync_function: {content: [code, "*_template"]}
  aws_appsync_resolver: {content: [code, "*_template"]}
