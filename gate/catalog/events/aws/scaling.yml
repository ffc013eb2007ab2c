sources: {application-autoscaling: autoscaling}

types:
  aws_autoscaling_group:
    service: autoscaling
    writes:
      - event: UpdateAutoScalingGroup
        names: &group {autoScalingGroupName: [name]}
        sets:
          capacity_rebalance: capacityRebalance
          default_cooldown: defaultCooldown
          desired_capacity: desiredCapacity
          health_check_grace_period: healthCheckGracePeriod
          health_check_type: healthCheckType
          launch_configuration: launchConfigurationName
          launch_template.id: launchTemplate.launchTemplateId
          launch_template.version: launchTemplate.version
          max_instance_lifetime: maxInstanceLifetime
          max_size: maxSize
          min_size: minSize
          protect_from_scale_in: newInstancesProtectedFromScaleIn
          termination_policies: terminationPolicies
      - {event: SetDesiredCapacity, names: *group, sets: {desired_capacity: desiredCapacity}}
      - {event: SuspendProcesses, names: *group, adds: {suspended_processes: scalingProcesses}}
      - {event: ResumeProcesses, names: *group, removes: {suspended_processes: scalingProcesses}}
      - {event: AttachLoadBalancers, names: *group, adds: {load_balancers: loadBalancerNames}}
      - {event: DetachLoadBalancers, names: *group, removes: {load_balancers: loadBalancerNames}}
      - {event: AttachLoadBalancerTargetGroups, names: *group, adds: {target_group_arns: targetGroupARNs}}
      - {event: DetachLoadBalancerTargetGroups, names: *group, removes: {target_group_arns: targetGroupARNs}}
      - event: CreateOrUpdateTags
        names: &tagged {tags.resourceId: [name]}
        block: tags.key
        sets: {tag.key: tags.key, tag.value: tags.value, tag.propagate_at_launch: tags.propagateAtLaunch}
      - {event: DeleteTags, names: *tagged, block: tags.key, fixes: {tag: ""}}
      - {event: DeleteAutoScalingGroup, names: *group, deletes: true}
  aws_autoscaling_attachment:
    service: autoscaling
    writes:
      - event: DetachLoadBalancers
        names: {autoScalingGroupName: [autoscaling_group_name], loadBalancerNames: [elb]}
        deletes: true
      - event: DetachLoadBalancerTargetGroups
        names: {autoScalingGroupName: [autoscaling_group_name], targetGroupARNs: [lb_target_group_arn]}
        deletes: true
  aws_autoscaling_lifecycle_hook:
    service: autoscaling
    writes:
      - event: PutLifecycleHook
        names: &hook {autoScalingGroupName: [autoscaling_group_name], lifecycleHookName: [name]}
        sets: {default_result: defaultResult, heartbeat_timeout: heartbeatTimeout}
      - {event: DeleteLifecycleHook, names: *hook, deletes: true}
  aws_autoscaling_policy:
    service: autoscaling
    writes:
      - event: PutScalingPolicy
        names: &policy {autoScalingGroupName: [autoscaling_group_name], policyName: [name, arn]}
        sets:
          cooldown: cooldown
          enabled: enabled
          scaling_adjustment: scalingAdjustment
          target_tracking_configuration.target_value: targetTrackingConfiguration.targetValue
      - {event: DeletePolicy, names: *policy, deletes: true}
  aws_autoscaling_schedule:
    service: autoscaling
    writes:
      - event: PutScheduledUpdateGroupAction
        names: &schedule {autoScalingGroupName: [autoscaling_group_name], scheduledActionName: [scheduled_action_name]}
        sets: {desired_capacity: desiredCapacity, max_size: maxSize, min_size: minSize, recurrence: recurrence}
      - {event: DeleteScheduledAction, names: *schedule, deletes: true}
  aws_appautoscaling_target:
    service: application-autoscaling
    writes:
      - event: RegisterScalableTarget
        names: &target {resourceId: [resource_id], scalableDimension: [scalable_dimension]}
        sets: {max_capacity: maxCapacity, min_capacity: minCapacity}
      - {event: DeregisterScalableTarget, names: *target, deletes: true}
  aws_appautoscaling_policy:
    service: application-autoscaling
    writes:
      - event: PutScalingPolicy
        names: &target_policy {resourceId: [resource_id], scalableDimension: [scalable_dimension], policyName: [name]}
        sets:
          target_tracking_scaling_policy_configuration.target_value:
            targetTrackingScalingPolicyConfiguration.targetValue
      - {event: DeleteScalingPolicy, names: *target_policy, deletes: true}
      - {event: DeregisterScalableTarget, names: *target, deletes: true}
  aws_appautoscaling_scheduled_action:
    service: application-autoscaling
    writes:
      - event: PutScheduledAction
        names: &action {resourceId: [resource_id], scalableDimension: [scalable_dimension], scheduledActionName: [name]}
        sets:
          scalable_target_action.max_capacity: scalableTargetAction.maxCapacity
          scalable_target_action.min_capacity: scalableTargetAction.minCapacity
          schedule: schedule
      - {event: DeleteScheduledAction, names: *action, deletes: true}
      - {event: DeregisterScalableTarget, names: *target, deletes: true}
