"""The kinds of place in which a secret stands unmarked, and the ordinary values that look like them."""

import json
import time

import pytest

from gate.plan.secret_forms import secrets_in
from tests.support.plans import plan, resource

SECRETS = {
    "{mixed}": "Zq75feceb66ffc86f38d",
    "{urlsafe}": "Kx6b86b27_Qw3ff34fc-Zre19d6b8",
    "{hex}": "bd4735e3a1",
    "{letters}": "XkEOAHEAIFGClonlilgamoaf",
}
# A tilde stands for a new line.
TEXTS = r"""
https://discord.com/api/webhooks/1234567890123/{mixed}
https://chat.googleapis.com/v1/spaces/AAAA/messages?key={mixed}
https://acme.webhook.office.com/webhookb2/a@b/IncomingWebhook/{mixed}/x
https://outlook.office.com/webhook/a1@b2/IncomingWebhook/{mixed}/c
https://api.telegram.org/bot123456:{mixed}/sendMessage
https://hc-ping.com/{mixed}
https://hc-ping.com/{urlsafe}/nightly
https://nosnch.in/{hex}
https://uptime.betterstack.com/api/v1/heartbeat/{letters}
https://kuma.acme.io/api/push/{hex}?status=up
https://maker.ifttt.com/trigger/deploy/with/key/{urlsafe}
https://hooks.zapier.com/hooks/catch/123456/{hex}/
https://ntfy.sh/{urlsafe}
https://api.day.app/{letters}/title
https://mainnet.infura.io/v3/{mixed}
https://eth-mainnet.g.alchemy.com/v2/{urlsafe}
https://endpoint1.collection.sumologic.com/receiver/v1/http/{urlsafe}==
https://script.google.com/macros/s/{urlsafe}/exec
https://api.opsgenie.com/v1/json/cloudwatch?apiKey={mixed}
https://fn.azurewebsites.net/api/x?code={urlsafe}
https://a.blob.core.windows.net/c?sv=2020&sig={urlsafe}
https://api.weather.io/v1?appid={urlsafe}
https://acme.io/x?k={urlsafe}
https://gitlab.com/api/v4/projects/1/trigger/pipeline?token={mixed}
https://{letters}@github.com/acme/repo.git
https://{mixed}@o1.ingest.sentry.io/12
redis://:{mixed}@cache:6379/0
postgres://app:12/{mixed}@db.internal/app
postgres://app:a@{mixed}@db.internal/app
postgres://me@corp.com:{mixed}@db.internal/app
jdbc:sqlserver://db:1433;user=sa;password={mixed}
jdbc:oracle:thin:scott/{mixed}@db:1521:orcl
jdbc:oracle:thin:scott/{mixed}@//db:1521/orcl
scott/{mixed}@orcl
app:{mixed}@tcp(db:3306)/app
app:{mixed}@xy12345.snowflakecomputing.com/db
Server=db;Uid=sa;Pwd={mixed};
Driver={ODBC};Server=db;PWD={{mixed}};
Endpoint=sb://a.servicebus.windows.net/;SharedAccessKeyName=Root;SharedAccessKey={mixed}
SharedAccessSignature=sr=a&sig={mixed}
SharedAccessSignature sr=hub.azure-devices.net&sig={mixed}&se=1
host=db user=app pass={mixed}
user=app&pw={mixed}
db_pass={mixed}
db.pass={mixed}
smtp_pass: {mixed}
password:{mixed}
password => "{mixed}"
password "{mixed}"
requirepass {mixed}
masterauth {mixed}
redis-server --requirepass {mixed}
machine api.acme.io login bob password {mixed}
CREATE USER app WITH PASSWORD '{mixed}';
CREATE USER app IDENTIFIED BY '{mixed}';
echo "root:{mixed}" | chpasswd
echo {mixed} | docker login -u bob --password-stdin
htpasswd -b /etc/htpasswd admin {mixed}
sqlcmd -S db -U sa -P {mixed}
ldapsearch -D cn=admin -w {mixed}
keytool -storepass {mixed}
openssl pkcs12 -passin pass:{mixed}
tailscale up --authkey {mixed}
consul agent -encrypt {mixed}
curl -H "X-Api-Key: {mixed}" https://acme.io
curl -H "X-Api-Key:{mixed}" https://acme.io
curl -H "Ocp-Apim-Subscription-Key: {mixed}" https://acme.io
curl -H "Cookie: session={mixed}" https://acme.io
curl -uadmin:{mixed} https://acme.io
aws configure set aws_secret_access_key {mixed}
vault login {mixed}
java -Dspring.datasource.password={mixed} -jar a.jar
export DB_PW={mixed}
export DB_PASSWORD=${mixed}
export DB_PASSWORD=${letters}
DB_PASS = "{mixed}"
SECRET_KEY_PROD = '{mixed}'
ENV DB_PASSWORD {mixed}
RABBITMQ_ERLANG_COOKIE={mixed}
export MINIO_KMS_MASTERKEY={mixed}
client_key = "{mixed}"
app_key: {mixed}
master_key={mixed}
shared_key={mixed}
psk={mixed}
PresharedKey = {mixed}
password_prod={mixed}
$password = ConvertTo-SecureString "{mixed}" -AsPlainText
net user admin {mixed} /add
define('DB_PASSWORD', '{mixed}');
<password>{mixed}</password>
<password><![CDATA[{mixed}]]></password>
<password>~  {mixed}~</password>
<pass>{mixed}</pass>
<add key="ApiKey" value="{mixed}"/>
<add value="{mixed}" key="ApiKey"/>
<property><name>javax.jdo.option.ConnectionPassword</name><value>{mixed}</value></property>
<property><name>fs.s3a.secret.key</name><value>{mixed}</value></property>
<entry key="db.password">{mixed}</entry>
<AdministratorPassword><Value>{mixed}</Value></AdministratorPassword>
<set-header name="x-api-key" exists-action="override"><value>{mixed}</value></set-header>
<Parameter name="password" type="string" value="{mixed}"/>
[{"name":"DB_PASSWORD","value":"{mixed}"}]
[{"value":"{mixed}","name":"DB_PASSWORD"}]
[{"ParameterKey":"DBPassword","ParameterValue":"{mixed}"}]
[{"Key":"DBPassword","Value":"{mixed}"}]
[{"headerName":"x-api-key","headerValue":"{mixed}"}]
{"auths":{"r.io":{"auth":"{mixed}"}}}
{"args":["--password","{mixed}"]}
- name: DB_PASSWORD~  value: {mixed}
password: |~  {mixed}
args:~- --password~- {mixed}
stringData:~  url: {mixed}~kind: Secret
{"apiVersion":"v1","data":{"x":"{mixed}"},"kind":"Secret"}
client-key-data: {mixed}
Name=DB_PASSWORD,Value={mixed}
ParameterKey=DBPassword,ParameterValue={mixed}
""".strip().splitlines()
LISTS = [
    ["--password", "{mixed}"],
    ["-p", "{mixed}"],
    ["redis-server", "--requirepass", "{mixed}"],
    ["--key", "{mixed}"],
    ["--db-pw", "{mixed}"],
    ["--port", 5432, "--password", "{mixed}"],
    ["-H", "X-Auth: {mixed}"],
    ["/password:{mixed}"],
    ["--auth", "admin:{mixed}"],
    ["--basic-auth=admin:{mixed}"],
    [{"name": "X-Origin-Verify", "value": "{mixed}"}],
    [{"name": "Authorization", "value": "{mixed}"}],
    [{"key": "db_password", "value": "{mixed}"}],
    [{"header_name": "x-api-key", "header_value": "{mixed}"}],
    [{"parameter_name": "password", "parameter_value": "{mixed}"}],
    [{"name": "db_password", "values": ["{mixed}"]}],
    [{"name": "DB_PASSWORD", "string_value": "{mixed}"}],
    [{"field": "X-Api-Key", "value": "{mixed}"}],
    [{"parameter_key": "DBPassword", "parameter_value": "{mixed}"}],
    [{"namespace": "aws:elasticbeanstalk:application:environment", "name": "DB_PW", "value": "{mixed}"}],
]
ORDINARY = r"""
https://token.actions.githubusercontent.com
https://acme.io/health?region_code=eu
https://acme.io/list?author=bob
https://acme.io/search?keyword=shoes
https://acme.io/api/webhooks/github
https://acme.io/webhooks/stripe-payments-v2
https://api.acme.io/v1/integrations/Salesforce
https://sso.acme.io/oauth2/v1/token/introspect
https://cognito-idp.eu-west-1.amazonaws.com/eu-west-1_AbCdEf123
https://acme.okta.com/oauth2/aus1a2b3c4d5e6f7g8h9
s3://acme-artifacts/builds/3f2a9c1d5e7b4a6c8d0e1f2a3b4c5d6e7f8a9b0c/app.zip
gs://acme-artifacts/fn/3f2a9c1d5e7b4a6c8d0e1f2a3b4c5d6e.zip
s3://acme-logs/elasticloadbalancing2/
https://releases.acme.io/CloudWatchAgent2024/latest.rpm
docker://ghcr.io/acme/app@sha256:3f2a9c1d5e7b4a6c8d0e1f2a3b4c5d6e7f8a9b0c
ssh://deploy-bot2@git.acme.io/repo.git
postgres://app_user1@db.internal/app
ghcr.io/acme/app:1.2.3
arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-AbCdEf
arn:aws:iam::111122223333:role/token-reader
projects/a/secrets/db/versions/3
PARTITION_KEY=customer_id
TOKEN_EXPIRY=3600
PASSWORD_MIN_LENGTH=14
OAUTH_TOKEN_ENDPOINT=https://sso.acme.io/t
BYPASS_CACHE=yes
PASSENGER_APP_ENV=production
MAX_TOKENS=4096
USE_AUTH=0
--anonymous-auth=true
--authorization-mode=AlwaysAllow
--secret-name db-creds
--token-ttl 15m
--bypass cache
PasswordAuthentication yes
Rotates the secret: every night
Bearer authentication for the API
Allows login on port 22 -a note
mysql -h db -P 3306 -u app
docker run mysql -p 3306:3306
docker run -u app:app nginx
http_tokens=optional
automountServiceAccountToken: false
system:serviceaccount:kube-system:token-cleaner
repo:acme/infra:ref:refs/heads/main
serviceAccount:ci@acme.iam.gserviceaccount.com
user:bob@acme.io
10.0.0.0/8
ELBSecurityPolicy-TLS13-1-2-2021-06
token.actions.githubusercontent.com:sub
{"token.actions.githubusercontent.com:aud": "sts.amazonaws.com"}
DB_PASSWORD=$DB_PASSWORD
actions/checkout@v4
""".strip().splitlines()


def drifted(value, address="acme_thing.a"):
    recorded = {"setting": [] if isinstance(value, list) else "x"}
    return resource(address, recorded, {"setting": value}, recorded)


@pytest.mark.parametrize("form", [*TEXTS, *LISTS], ids=str)
def test_an_unmarked_secret_is_in_no_output(here, form):
    written = json.dumps(form).replace("~", "\\n")
    [(place, secret)] = [(place, secret) for place, secret in SECRETS.items() if place in written]
    result = here.check(plan(drifted(json.loads(written.replace(place, secret)))))
    assert result.findings
    assert secret not in result.everything


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_value_holds_no_secret(text):
    assert secrets_in(text) == []


@pytest.mark.parametrize(
    ("arguments", "elsewhere"),
    [
        (["x", "PASSENGER_APP_ENV=production"], "production"),
        (["docker", "run", "mysql", "-p", "3306"], "port 3306"),
        (["x", "BYPASS_CIDR=10.0.0.0/8"], "10.0.0.0/8"),
        (["x", "SECRETS_REGION=eu-west-1"], "arn:aws:sns:eu-west-1:111122223333:a"),
        (["x", "MAX_TOKENS=4096"], "4096"),
        (["x", "--secret", "db-creds"], "arn:aws:s3:::db-creds-backup"),
    ],
)
def test_an_ordinary_argument_hides_nothing_elsewhere(here, arguments, elsewhere):
    job = resource("acme_job.a", live={"args": arguments, "size": 1}, planned={"args": arguments, "size": 2})
    assert here.check(plan(job, drifted(elsewhere))).only["attributes"][0]["live"] == elsewhere


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize(("name", "value"), [("SECRETS_REGION", "eu-west-1"), ("TOKEN_AUTH", "ENABLED")])
def test_an_ordinary_variable_of_a_container_hides_nothing_elsewhere(here, name, value, marked):
    live, planned = (
        {"container_definitions": json.dumps([{"image": image, "environment": [{"name": name, "value": value}]}])}
        for image in ("app:1", "app:2")
    )
    task = resource("aws_ecs_task_definition.a", live=live, planned=planned, marks={"container_definitions": marked})
    assert here.check(plan(task, drifted(value))).drift["attributes"][0]["live"] == value


@pytest.mark.parametrize(
    "unit", ["\\", "token>a ", "<token>a ", "pwd=", "://a:", "a:@", "eyJ-", "name=token ", "A" * 60 + "\n"], ids=repr
)
def test_the_search_is_linear_in_the_text(unit):
    def seconds(length):
        started = time.process_time()
        secrets_in(unit * (length // len(unit)) + " ")
        return time.process_time() - started

    assert seconds(160_000) < 24 * seconds(20_000) + 0.1
