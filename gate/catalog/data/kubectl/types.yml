types:
  kubectl_manifest:
    manifests: [yaml_body, yaml_body_parsed]
    # The provider reads back only a hash of the live object.
    content: [yaml_incluster, live_manifest_incluster]
