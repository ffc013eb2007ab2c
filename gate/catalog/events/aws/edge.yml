sources: {apigatewayv2: apigateway, elb: elasticloadbalancing, elbv2: elasticloadbalancing}

types:
  aws_lb: &lb
    service: elbv2
    immutable: [internal]
    writes:
      - event: ModifyLoadBalancerAttributes
        names: &balancer {loadBalancerArn: [arn]}
        only_if: {attributes.key: access_logs.s3.enabled}
        sets: {access_logs.enabled: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: connection_logs.s3.enabled}
        sets: {connection_logs.enabled: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: routing.http.desync_mitigation_mode}
        sets: {desync_mitigation_mode: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: routing.http.drop_invalid_header_fields.enabled}
        sets: {drop_invalid_header_fields: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: deletion_protection.enabled}
        sets: {enable_deletion_protection: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: waf.fail_open.enabled}
        sets: {enable_waf_fail_open: attributes.value}
      - event: ModifyLoadBalancerAttributes
        names: *balancer
        only_if: {attributes.key: idle_timeout.timeout_seconds}
        sets: {idle_timeout: attributes.value}
      - {event: SetSecurityGroups, names: *balancer, sets: {security_groups: securityGroups}}
      - {event: SetSubnets, names: *balancer, sets: {subnets: subnets}}
      - {event: AddTags, names: &tagged {resourceArns: [arn]}, adds: {tags: tags}}
      - {event: RemoveTags, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteLoadBalancer, names: *balancer, deletes: true}
  aws_alb: *lb
  aws_lb_listener: &lb_listener
    service: elbv2
    writes:
      # The actions are replaced together, so a request removes an authentication step by leaving it out.
      - event: ModifyListener
        names: &listener {listenerArn: [arn]}
        sets:
          certificate_arn: certificates.certificateArn
          default_action.redirect.protocol: defaultActions.redirectConfig.protocol
          default_action.target_group_arn: defaultActions.targetGroupArn
          default_action.type: defaultActions.type
          mutual_authentication.mode: mutualAuthentication.mode
          port: port
          protocol: protocol
          ssl_policy: sslPolicy
        changes: {default_action.authenticate_cognito: defaultActions, default_action.authenticate_oidc: defaultActions}
      - {event: AddTags, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTags, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteListener, names: *listener, deletes: true}
      - {event: DeleteLoadBalancer, names: {loadBalancerArn: [load_balancer_arn]}, deletes: true}
  aws_alb_listener: *lb_listener
  aws_lb_listener_rule: &lb_listener_rule
    service: elbv2
    writes:
      - event: ModifyRule
        names: &rule {ruleArn: [arn]}
        sets:
          action.target_group_arn: actions.targetGroupArn
          action.type: actions.type
          condition.source_ip.values: conditions.sourceIpConfig.values
        changes: {action.authenticate_cognito: actions, action.authenticate_oidc: actions}
      - {event: SetRulePriorities, names: {rulePriorities.ruleArn: [arn]}, sets: {priority: rulePriorities.priority}}
      - {event: DeleteRule, names: *rule, deletes: true}
      - {event: DeleteListener, names: {listenerArn: [listener_arn]}, deletes: true}
  aws_alb_listener_rule: *lb_listener_rule
  aws_lb_listener_certificate:
    service: elbv2
    writes:
      - event: RemoveListenerCertificates
        names: {listenerArn: [listener_arn], certificates.certificateArn: [certificate_arn]}
        deletes: true
  aws_lb_target_group: &lb_target_group
    service: elbv2
    writes:
      - event: ModifyTargetGroup
        names: &targets {targetGroupArn: [arn]}
        sets:
          health_check.healthy_threshold: healthyThresholdCount
          health_check.interval: healthCheckIntervalSeconds
          health_check.matcher: matcher.httpCode
          health_check.path: healthCheckPath
          health_check.timeout: healthCheckTimeoutSeconds
          health_check.unhealthy_threshold: unhealthyThresholdCount
      - event: ModifyTargetGroupAttributes
        names: *targets
        only_if: {attributes.key: deregistration_delay.timeout_seconds}
        sets: {deregistration_delay: attributes.value}
      - {event: AddTags, names: *tagged, adds: {tags: tags}}
      - {event: RemoveTags, names: *tagged, removes: {tags: tagKeys}}
      - {event: DeleteTargetGroup, names: *targets, deletes: true}
  aws_alb_target_group: *lb_target_group
  aws_lb_target_group_attachment:
    service: elbv2
    writes:
      - event: DeregisterTargets
        names: {targetGroupArn: [target_group_arn], targets.id: [target_id], targets.port: [port]}
        deletes: true
      - event: DeregisterTargets
        names: {targetGroupArn: [target_group_arn], targets.id: [target_id]}
        only_if: {targets.port: ""}
        deletes: true
  aws_elb:
    service: elb
    immutable: [internal]
    writes:
      - event: ModifyLoadBalancerAttributes
        names: &classic {loadBalancerName: [name]}
        sets:
          access_logs.enabled: loadBalancerAttributes.accessLog.enabled
          idle_timeout: loadBalancerAttributes.connectionSettings.idleTimeout
      - {event: CreateLoadBalancerListeners, names: *classic, changes: {listener: listeners}}
      - {event: DeleteLoadBalancerListeners, names: *classic, changes: {listener: loadBalancerPorts}}
      - {event: ApplySecurityGroupsToLoadBalancer, names: *classic, sets: {security_groups: securityGroups}}
      - {event: RegisterInstancesWithLoadBalancer, names: *classic, adds: {instances: instances.instanceId}}
      - {event: DeregisterInstancesFromLoadBalancer, names: *classic, removes: {instances: instances.instanceId}}
      - {event: AddTags, names: {loadBalancerNames: [name]}, adds: {tags: tags}}
      - {event: RemoveTags, names: {loadBalancerNames: [name]}, removes: {tags: tags.key}}
      - {event: DeleteLoadBalancer, names: *classic, deletes: true}

  aws_cloudfront_distribution:
    service: cloudfront
    writes:
      # Current records carry no API version after the event's name.
      - event: UpdateDistribution
        names: &id {id: [id]}
        sets:
          default_cache_behavior.response_headers_policy_id:
            distributionConfig.defaultCacheBehavior.responseHeadersPolicyId
          viewer_certificate.cloudfront_default_certificate:
            distributionConfig.viewerCertificate.cloudFrontDefaultCertificate
          aliases: distributionConfig.aliases.items
          default_cache_behavior.trusted_key_groups: distributionConfig.defaultCacheBehavior.trustedKeyGroups.items
          default_cache_behavior.viewer_protocol_policy: distributionConfig.defaultCacheBehavior.viewerProtocolPolicy
          default_root_object: distributionConfig.defaultRootObject
          enabled: distributionConfig.enabled
          logging_config.bucket: distributionConfig.logging.bucket
          ordered_cache_behavior.trusted_key_groups: distributionConfig.cacheBehaviors.items.trustedKeyGroups.items
          ordered_cache_behavior.viewer_protocol_policy: distributionConfig.cacheBehaviors.items.viewerProtocolPolicy
          origin.custom_origin_config.origin_protocol_policy:
            distributionConfig.origins.items.customOriginConfig.originProtocolPolicy
          origin.domain_name: distributionConfig.origins.items.domainName
          origin.origin_access_control_id: distributionConfig.origins.items.originAccessControlId
          price_class: distributionConfig.priceClass
          restrictions.geo_restriction.restriction_type: distributionConfig.restrictions.geoRestriction.restrictionType
          viewer_certificate.minimum_protocol_version: distributionConfig.viewerCertificate.minimumProtocolVersion
          web_acl_id: distributionConfig.webACLId
      - event: UpdateDistribution
        names: *id
        only_if: {distributionConfig.defaultCacheBehavior.trustedKeyGroups.enabled: "false"}
        fixes: {default_cache_behavior.trusted_key_groups: ""}
      - {event: AssociateDistributionWebACL, names: *id, sets: {web_acl_id: webACLArn}}
      - {event: DisassociateDistributionWebACL, names: *id, fixes: {web_acl_id: ""}}
      - {event: TagResource, names: {resource: [arn]}, adds: {tags: tags.items}}
      - {event: UntagResource, names: {resource: [arn]}, removes: {tags: tagKeys.items}}
      - {event: DeleteDistribution, names: *id, deletes: true}
  aws_wafv2_web_acl:
    service: wafv2
    writes:
      # A request always holds the whole ACL, and no rules at all when the last one goes.
      - event: UpdateWebACL
        names: *id
        changes: {rule: "", rule_json: "", default_action.allow: defaultAction, default_action.block: defaultAction}
      - {event: TagResource, names: {resourceARN: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceARN: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteWebACL, names: *id, deletes: true}
  aws_wafv2_web_acl_association:
    service: wafv2
    writes:
      - {event: AssociateWebACL, names: &resource {resourceArn: [resource_arn]}, sets: {web_acl_arn: webACLArn}}
      - {event: DisassociateWebACL, names: *resource, deletes: true}
  aws_wafv2_web_acl_logging_configuration:
    service: wafv2
    writes:
      - event: PutLoggingConfiguration
        names: {loggingConfiguration.resourceArn: [resource_arn]}
        sets: {log_destination_configs: loggingConfiguration.logDestinationConfigs}
        changes: {redacted_fields: ""}
      - {event: DeleteLoggingConfiguration, names: *resource, deletes: true}
  aws_wafv2_ip_set:
    service: wafv2
    writes:
      - {event: UpdateIPSet, names: *id, sets: {addresses: addresses}}
      - {event: DeleteIPSet, names: *id, deletes: true}

  aws_api_gateway_rest_api:
    service: apigateway
    writes:
      - event: UpdateRestApi
        names: &rest {restApiId: [id]}
        only_if: {patchOperations.path: "/disableExecuteApiEndpoint"}
        sets: {disable_execute_api_endpoint: patchOperations.value}
      - event: UpdateRestApi
        names: *rest
        only_if: {patchOperations.path: "/policy"}
        changes: {policy: patchOperations}
      # The path ends with the type that is replaced.
      - event: UpdateRestApi
        names: *rest
        only_if: {patchOperations.path: "/endpointConfiguration/types/EDGE"}
        sets: {endpoint_configuration.types: patchOperations.value}
      - event: UpdateRestApi
        names: *rest
        only_if: {patchOperations.path: "/endpointConfiguration/types/PRIVATE"}
        sets: {endpoint_configuration.types: patchOperations.value}
      - event: UpdateRestApi
        names: *rest
        only_if: {patchOperations.path: "/endpointConfiguration/types/REGIONAL"}
        sets: {endpoint_configuration.types: patchOperations.value}
      - event: UpdateRestApi
        names: *rest
        only_if: {patchOperations.path: "/endpointConfiguration/types/0"}
        sets: {endpoint_configuration.types: patchOperations.value}
      - {event: TagResource, names: {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceArn: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteRestApi, names: *rest, deletes: true}
  aws_api_gateway_rest_api_policy:
    service: apigateway
    writes:
      # The service expands `execute-api:/` in a policy, so the request's text is not the live one.
      - event: UpdateRestApi
        names: &of_rest {restApiId: [rest_api_id]}
        only_if: {patchOperations.path: "/policy"}
        changes: {policy: patchOperations}
      - {event: DeleteRestApi, names: *of_rest, deletes: true}
  aws_api_gateway_resource:
    service: apigateway
    writes:
      - {event: DeleteResource, names: {restApiId: [rest_api_id], resourceId: [id]}, deletes: true}
  aws_api_gateway_integration:
    service: apigateway
    writes:
      - event: UpdateIntegration
        names: &method {restApiId: [rest_api_id], resourceId: [resource_id], httpMethod: [http_method]}
        only_if: {patchOperations.path: "/uri"}
        sets: {uri: patchOperations.value}
      - {event: DeleteIntegration, names: *method, deletes: true}
  aws_api_gateway_method:
    service: apigateway
    writes:
      - event: PutMethod
        names: *method
        sets:
          api_key_required: apiKeyRequired
          authorization: authorizationType
          authorization_scopes: authorizationScopes
          authorizer_id: authorizerId
      - event: UpdateMethod
        names: *method
        only_if: {patchOperations.path: "/apiKeyRequired"}
        sets: {api_key_required: patchOperations.value}
      - event: UpdateMethod
        names: *method
        only_if: {patchOperations.path: "/authorizationType"}
        sets: {authorization: patchOperations.value}
      - event: UpdateMethod
        names: *method
        only_if: {patchOperations.path: "/authorizerId"}
        sets: {authorizer_id: patchOperations.value}
      - event: UpdateMethod
        names: *method
        only_if: {patchOperations.path: "/authorizationScopes"}
        changes: {authorization_scopes: patchOperations}
      - {event: DeleteMethod, names: *method, deletes: true}
  aws_api_gateway_method_settings:
    service: apigateway
    writes:
      # The method is part of the patch's path, so only the settings for all of a stage's methods are recognised.
      - event: UpdateStage
        names: &stage {restApiId: [rest_api_id], stageName: [stage_name]}
        only_if: {patchOperations.path: "/*/*/caching/dataEncrypted"}
        sets: {settings.cache_data_encrypted: patchOperations.value}
      - event: UpdateStage
        names: *stage
        only_if: {patchOperations.path: "/*/*/logging/dataTrace"}
        sets: {settings.data_trace_enabled: patchOperations.value}
      - event: UpdateStage
        names: *stage
        only_if: {patchOperations.path: "/*/*/logging/loglevel"}
        sets: {settings.logging_level: patchOperations.value}
      - {event: DeleteStage, names: *stage, deletes: true}
  aws_api_gateway_deployment:
    service: apigateway
    writes:
      - {event: DeleteDeployment, names: {restApiId: [rest_api_id], deploymentId: [id]}, deletes: true}
  aws_api_gateway_stage:
    service: apigateway
    writes:
      - event: UpdateStage
        names: *stage
        only_if: {patchOperations.path: "/accessLogSettings/destinationArn"}
        sets: {access_log_settings.destination_arn: patchOperations.value}
      - event: UpdateStage
        names: *stage
        only_if: {patchOperations.path: "/accessLogSettings", patchOperations.op: remove}
        fixes: {access_log_settings: ""}
      - event: UpdateStage
        names: *stage
        only_if: {patchOperations.path: "/deploymentId"}
        sets: {deployment_id: patchOperations.value}
      - {event: CreateDeployment, names: *stage, sets: {deployment_id: response.id}}
      - {event: AssociateWebACL, names: {resourceArn: [arn]}, service: wafv2, sets: {web_acl_arn: webACLArn}}
      - {event: DisassociateWebACL, names: {resourceArn: [arn]}, service: wafv2, fixes: {web_acl_arn: ""}}
      - {event: DeleteStage, names: *stage, deletes: true}
  aws_apigatewayv2_api:
    service: apigatewayv2
    writes:
      - event: UpdateApi
        names: &api {apiId: [id]}
        sets:
          cors_configuration.allow_origins: corsConfiguration.allowOrigins
          disable_execute_api_endpoint: disableExecuteApiEndpoint
      - {event: DeleteCorsConfiguration, names: *api, fixes: {cors_configuration: ""}}
      - {event: TagResource, names: {resourceArn: [arn]}, adds: {tags: tags}}
      - {event: UntagResource, names: {resourceArn: [arn]}, removes: {tags: tagKeys}}
      - {event: DeleteApi, names: *api, deletes: true}
  aws_apigatewayv2_route:
    service: apigatewayv2
    writes:
      - event: UpdateRoute
        names: &route {apiId: [api_id], routeId: [id]}
        sets:
          api_key_required: apiKeyRequired
          authorization_scopes: authorizationScopes
          authorization_type: authorizationType
          authorizer_id: authorizerId
          route_key: routeKey
          target: target
      - {event: DeleteRoute, names: *route, deletes: true}
  aws_apigatewayv2_integration:
    service: apigatewayv2
    writes:
      - event: UpdateIntegration
        names: &integration {apiId: [api_id], integrationId: [id]}
        sets: {integration_uri: integrationUri, timeout_milliseconds: timeoutInMillis}
      - {event: DeleteIntegration, names: *integration, deletes: true}
  aws_apigatewayv2_deployment:
    service: apigatewayv2
    writes:
      - {event: DeleteDeployment, names: {apiId: [api_id], deploymentId: [id]}, deletes: true}
  aws_apigatewayv2_stage:
    service: apigatewayv2
    writes:
      - event: UpdateStage
        names: &http_stage {apiId: [api_id], stageName: [name]}
        sets: {access_log_settings.destination_arn: accessLogSettings.destinationArn, auto_deploy: autoDeploy}
      - {event: DeleteAccessLogSettings, names: *http_stage, fixes: {access_log_settings: ""}}
      - {event: DeleteStage, names: *http_stage, deletes: true}

  aws_route53_zone:
    service: route53
    writes:
      - event: AssociateVPCWithHostedZone
        names: &zone {hostedZoneId: [zone_id]}
        block: vPC.vPCId
        changes: {vpc: vPC}
      - {event: DisassociateVPCFromHostedZone, names: *zone, block: vPC.vPCId, fixes: {vpc: ""}}
      - {event: UpdateHostedZoneComment, names: *id, sets: {comment: comment}}
      - event: ChangeTagsForResource
        names: {resourceId: [zone_id]}
        adds: {tags: addTags}
        removes: {tags: removeTagKeys}
      - {event: DeleteHostedZone, names: *id, deletes: true}
  aws_route53_record:
    service: route53
    writes:
      - event: ChangeResourceRecordSets
        names: &record
          hostedZoneId: [zone_id]
          changeBatch.changes.resourceRecordSet.name: [fqdn, name]
          changeBatch.changes.resourceRecordSet.type: [type]
        also: &record_set {changeBatch.changes.resourceRecordSet.setIdentifier: set_identifier}
        only_if: {changeBatch.changes.action: DELETE}
        deletes: true
      - event: ChangeResourceRecordSets
        names: *record
        also: *record_set
        only_if: {changeBatch.changes.action: CREATE or UPSERT}
        whole: true
        changes: {alias: changeBatch.changes.resourceRecordSet.aliasTarget}
        sets:
          alias.evaluate_target_health: changeBatch.changes.resourceRecordSet.aliasTarget.evaluateTargetHealth
          alias.name: changeBatch.changes.resourceRecordSet.aliasTarget.dNSName
          alias.zone_id: changeBatch.changes.resourceRecordSet.aliasTarget.hostedZoneId
          failover_routing_policy.type: changeBatch.changes.resourceRecordSet.failover
          geolocation_routing_policy: changeBatch.changes.resourceRecordSet.geoLocation
          health_check_id: changeBatch.changes.resourceRecordSet.healthCheckId
          latency_routing_policy.region: changeBatch.changes.resourceRecordSet.region
          multivalue_answer_routing_policy: changeBatch.changes.resourceRecordSet.multiValueAnswer
          records: changeBatch.changes.resourceRecordSet.resourceRecords.value
          ttl: changeBatch.changes.resourceRecordSet.tTL
          weighted_routing_policy.weight: changeBatch.changes.resourceRecordSet.weight
  aws_route53_zone_association:
    service: route53
    writes:
      - {event: DisassociateVPCFromHostedZone, names: {hostedZoneId: [zone_id], vPC.vPCId: [vpc_id]}, deletes: true}
