types:
  aws_autoscaling_group:
    echoes:
      load_balancers:
        - {of: aws_autoscaling_attachment, link: &group {autoscaling_group_name: [name, id]}, value: elb}
        - {of: aws_autoscaling_traffic_source_attachment, link: *group, value: traffic_source.identifier}
      max_size:
        - {of: aws_autoscaling_schedule, link: *group, value: max_size}
      min_size:
        - {of: aws_autoscaling_schedule, link: *group, value: min_size}
      tag:
        - {of: aws_autoscaling_group_tag, link: *group, match: {key: tag.key}}
      target_group_arns:
        - {of: aws_autoscaling_attachment, link: *group, value: lb_target_group_arn}
        - {of: aws_autoscaling_traffic_source_attachment, link: *group, value: traffic_source.identifier}
      traffic_source:
        - {of: aws_autoscaling_attachment, link: *group, match: {identifier: lb_target_group_arn}}
        - {of: aws_autoscaling_attachment, link: *group, match: {identifier: elb}}
        - {of: aws_autoscaling_traffic_source_attachment, link: *group, match: {identifier: traffic_source.identifier}}
    keys: {tag: key, traffic_source: identifier}
    autoscaled: [desired_capacity]
    state_only: [ignore_failed_scaling_activities, instance_refresh, min_elb_capacity]
    cosmetic: [tag]
    plain: [force_delete, force_delete_warm_pool, instance_refresh, protect_from_scale_in]
  aws_autoscaling_attachment: {holds_nothing: true}
  aws_autoscaling_traffic_source_attachment: {holds_nothing: true}
  aws_autoscaling_group_tag:
    cosmetic: [tag]
    holds_nothing: true
  aws_autoscaling_lifecycle_hook: {holds_nothing: true}
  aws_autoscaling_policy: {holds_nothing: true}
  aws_autoscaling_schedule:
    # A recurring action's start moves on to its next run.
    computed: [start_time]
    holds_nothing: true
  aws_appautoscaling_target:
    # Scheduled actions move the bounds themselves.
    echoes:
      max_capacity:
        - of: aws_appautoscaling_scheduled_action
          link: &target {resource_id: [resource_id], scalable_dimension: [scalable_dimension]}
          value: scalable_target_action.max_capacity
      min_capacity:
        - {of: aws_appautoscaling_scheduled_action, link: *target, value: scalable_target_action.min_capacity}
    holds_nothing: true
  aws_appautoscaling_policy: {holds_nothing: true}
  aws_appautoscaling_scheduled_action: {holds_nothing: true}
