"""Read-only AWS clients, from boto3's usual credential chain and the policy's roles."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
from botocore.parsers import ResponseParserError

from gate.evidence.errors import Refusal, UnreachableError

# How many calls one client may have under way.
CONNECTIONS = 16
_CONFIG = Config(
    connect_timeout=10,
    read_timeout=20,
    retries={"mode": "standard", "total_max_attempts": 4},
    max_pool_connections=CONNECTIONS,
)
# How botocore, and whatever reads its result, fail on a reply of the wrong shape.
_WRONG_SHAPE = (ResponseParserError, LookupError, ValueError, TypeError, AttributeError, RuntimeError, OverflowError)
_DENIED = ("AccessDenied", "UnauthorizedOperation", "AuthorizationError", "403")
_THROTTLED = re.compile("Throttl|RequestLimitExceeded|TooManyRequests|SlowDown")

ASSUME_ROLE = "sts:AssumeRole"


class Aws:
    """A source of boto3 clients that signs in to each account once. `roles` gives the role to assume, by account."""

    def __init__(self, roles: Mapping[str, str]) -> None:
        self._roles = roles
        self._sessions: dict[str | None, Any] = {}
        self._clients: dict[tuple[str, str | None, str | None], Any] = {}

    def client(self, service: str, account: str | None, region: str | None) -> Any:
        """Return a client for this account, or for the credentials' own if `account` is None.

        It raises UnreachableError rather than read another account, where the same name is another resource.
        """
        if (service, account, region) not in self._clients:
            session = self._session(account, region)
            with reaching(f"set up a client for {service}", "none"):
                client = session.client(service, region_name=region, config=_CONFIG)
            client.meta.events.register("after-call", _refuse_malformed)
            self._clients[service, account, region] = client
        return self._clients[service, account, region]

    def _session(self, account: str | None, region: str | None) -> Any:
        if account not in self._sessions:
            try:
                self._sessions[account] = self._sign_in(account, region)
            except UnreachableError as error:
                self._sessions[account] = error
        if isinstance(self._sessions[account], UnreachableError):
            raise self._sessions[account]
        return self._sessions[account]

    def _sign_in(self, account: str | None, region: str | None) -> Any:
        if account is None:
            with reaching("load the AWS configuration", "none"):
                return boto3.Session()
        sts = self.client("sts", None, region)
        if role := self._roles.get(account):
            with reaching(f"assume {role}", ASSUME_ROLE):
                keys = sts.assume_role(RoleArn=role, RoleSessionName="drift-gate")["Credentials"]
            return boto3.Session(keys["AccessKeyId"], keys["SecretAccessKey"], keys["SessionToken"])
        with reaching("ask which account the credentials are for", "sts:GetCallerIdentity"):
            ours = sts.get_caller_identity()["Account"]
        if ours != account:
            raise UnreachableError(
                f"The credentials are for the account {ours}, not {account}. Give it a role under evidence.roles."
            )
        return self._session(None, region)


def _refuse_malformed(http_response: Any, model: Any, **_: Any) -> None:
    """Raise on a proxy's page or another malformed reply, which botocore would read as an empty one."""
    if http_response.status_code != 200 or model.has_streaming_output or not model.output_shape:
        return
    body, protocol = http_response.content.strip(), model.service_model.resolved_protocol
    if "json" in protocol:
        well_formed = isinstance(json.loads(body), dict)
    elif protocol in ("query", "ec2"):
        well_formed = f"<{model.name}Response".encode() in body
    else:
        well_formed = bool(body) and not re.search(rb"<html", body[:200], re.IGNORECASE)
    if not well_formed:
        raise ValueError


@contextmanager
def reaching(tried: str, permission: str) -> Iterator[None]:
    """Turn a failed AWS call in the block into an UnreachableError that says what was tried.

    AWS's own messages can quote the request or the caller's keys, so only the error code is passed on. Give "none" as
    the `permission` of a call that needs none.
    """
    needs = "" if permission == "none" else f" It needs {permission}."
    refusal: Refusal | None = None
    try:
        yield
        return
    except ClientError as error:
        code = str(error.response.get("Error", {}).get("Code"))[:60]
        refusal = "denied" if code.startswith(_DENIED) else "throttled" if _THROTTLED.search(code) else None
        how = f"which {f'was {refusal}' if refusal else 'failed'} ({code})"
    except NoCredentialsError:
        how = "but found no AWS credentials"
    except (BotoCoreError, *_WRONG_SHAPE) as error:
        how = f"but got no usable answer ({type(error).__name__})"
    raise UnreachableError(f"Tried to {tried}, {how}.{needs}", refusal, permission if needs else None) from None
