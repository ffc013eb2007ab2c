<% macro prepare(role) %>
  image:
    name: << image >>
    entrypoint: [""]
<% if clouds %>
  id_tokens:
<% if "aws" in clouds %>
    GATE_AWS_TOKEN:
      aud: sts.amazonaws.com
<% endif %>
<% if "google" in clouds %>
    GATE_GOOGLE_TOKEN:
      aud: https://iam.googleapis.com/$GATE_GOOGLE_PROVIDER
<% endif %>
<% if "azure" in clouds %>
    ARM_OIDC_TOKEN:
      aud: api://AzureADTokenExchange
<% endif %>
  # Signs in to the cloud with OIDC.
  before_script:
<% if "aws" in clouds %>
    - |
      AWS_WEB_IDENTITY_TOKEN_FILE=$(mktemp)
      echo "$GATE_AWS_TOKEN" | tr -d '\n' > "$AWS_WEB_IDENTITY_TOKEN_FILE"
      export AWS_WEB_IDENTITY_TOKEN_FILE AWS_ROLE_ARN="${GATE_<< role >>_AWS_ROLE:?Set this CI/CD variable.}"
      export AWS_REGION="${AWS_REGION:-${AWS_DEFAULT_REGION:-<< region >>}}"
<% endif %>
<% if "google" in clouds %>
    - |
      token=$(mktemp) account=${GATE_<< role >>_GOOGLE_ACCOUNT:?Set this CI/CD variable.}
      echo "$GATE_GOOGLE_TOKEN" | tr -d '\n' > "$token"
      export GOOGLE_APPLICATION_CREDENTIALS="$token.json"
      cat > "$token.json" << "<<" >>END
      {
        "type": "external_account",
        "audience": "//iam.googleapis.com/${GATE_GOOGLE_PROVIDER:?Set this CI/CD variable.}",
        "subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
        "token_url": "https://sts.googleapis.com/v1/token",
        "credential_source": {"file": "$token"},
        "service_account_impersonation_url":
          "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/$account:generateAccessToken"
      }
      END
<% endif %>
<% if "azure" in clouds %>
    - |
      export ARM_USE_OIDC=true ARM_CLIENT_ID="${GATE_<< role >>_AZURE_CLIENT:?Set this CI/CD variable.}"
      export ARM_TENANT_ID="$GATE_AZURE_TENANT" ARM_SUBSCRIPTION_ID="$GATE_AZURE_SUBSCRIPTION"
<% endif %>
<% endif %>
<% endmacro %>
