<% macro checkout(history=false) %>
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
<% if has_submodules %>
          submodules: recursive
<% endif %>
<% if history %>
          fetch-depth: 0
<% endif %>
<% endmacro %>

<% macro hold() %>
      - name: Hold the merge while this runs
        # Running an old job again must not hold a newer result. A fork's token cannot write.
        if: github.run_attempt == 1
        continue-on-error: true
        env:
          TOKEN: ${{ github.token }}
          COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}
        run: >-
          curl --fail --silent --show-error --output /dev/null --header "Authorization: Bearer $TOKEN"
          --data '{"state": "pending", "context": "gate"}' "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/statuses/$COMMIT"
<% endmacro %>

<% macro contents() %>
      contents: << "write" if pushes_ledger else "read" >> # the code and the policy; write, for a ledger on a branch
<% endmacro %>

<% macro id_token() %>
      id-token: write # signing in to the cloud with OIDC
<% endmacro %>

<% macro secrets() %>
          signing-key: ${{ secrets.GATE_SIGNING_KEY }}
          ledger-token: ${{ secrets.GATE_LEDGER_TOKEN }}
          team-token: ${{ secrets.GATE_TEAM_TOKEN }}
<% endmacro %>

<% macro prepare(role) %>
<% if tool == "terragrunt" %>
      - uses: gruntwork-io/terragrunt-action@v3
        with:
          tg_version: 1.0.6
          tofu_version: << (engine == "tofu" and version or "1.11.5") | quoted >>
<% if engine == "terraform" %>

      - name: Let Terragrunt run Terraform
        run: echo TG_TF_PATH=terraform << ">>" >> "$GITHUB_ENV"

<% endif %>
<% endif %>
<% if tool != "terragrunt" or engine == "terraform" %>
      - uses: << "opentofu/setup-opentofu@v2" if engine == "tofu" else "hashicorp/setup-terraform@v4" >>
        with:
          << engine >>_wrapper: false
<% if version %>
          << engine >>_version: << version | quoted >>
<% endif %>
<% endif %>
<% if "aws" in clouds %>

      - uses: aws-actions/configure-aws-credentials@v6
        with:
          role-to-assume: ${{ vars.GATE_<< role >>_AWS_ROLE }}
          aws-region: << region >>
<% endif %>
<% if "google" in clouds %>

      - uses: google-github-actions/auth@v3
        with:
          workload_identity_provider: ${{ vars.GATE_GOOGLE_PROVIDER }}
          service_account: ${{ vars.GATE_<< role >>_GOOGLE_ACCOUNT }}
<% endif %>
<% if "azure" in clouds %>

      - name: Sign in to Azure
        # Its providers and its backend fetch the OIDC token themselves.
        env:
          SETTINGS: |
            ARM_USE_OIDC=true
            ARM_CLIENT_ID=${{ vars.GATE_<< role >>_AZURE_CLIENT }}
            ARM_TENANT_ID=${{ vars.GATE_AZURE_TENANT }}
            ARM_SUBSCRIPTION_ID=${{ vars.GATE_AZURE_SUBSCRIPTION }}
        run: printf %s "$SETTINGS" << ">>" >> "$GITHUB_ENV"
<% endif %>
<% endmacro %>

<% macro plan() %>
      - name: Plan the affected stacks
        uses: << action >>
        with:
          command: plan
          # Outside the checkout, where a committed file cannot stand in for a plan that failed.
          plan: ${{ runner.temp }}/plans
<% endmacro %>
