"""Finds the secrets in a text by where they stand: in a URL, after a name, after an option, or in a known format.

Every repeat in these patterns is bounded or cannot overlap its neighbour, so a search is linear in the text.
"""

import base64
import binascii
import html
import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

_WORD = (
    r"(?:password|passwd|passphrase|pwd|secret|token|credentials?"
    r"|(?:api|access|account|private|auth|license|signing|encryption|instrumentation|routing|integration)[_-]?key)"
    r"(?:[_-]?(?:key|base|value|string|data|hash|b64|base64|\d)){0,3}"
)
_QUOTED = r'"(?P<double>[^"\n]{1,4096})"' + r"|'(?P<single>[^'\n]{1,4096})'"
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>[^\s"'&;<,]{{1,4096}}))"""
# The colons in an ARN have no space after them.
_AFTER_A_NAME = (
    re.compile(
        rf"""{_WORD}(?:["']\s*[:=]\s*(?=["'])|[ \t]*=[ \t]*|:[ \t]+|(?:\s[^<>]{{0,80}})?>(?=[^<]*</)){_VALUE}""", re.I
    ),
    # An environment variable's name may go on, as in DB_PASSWORD_PROD.
    re.compile(
        r"(?:PASS|SECRET|TOKEN|CREDENTIAL|_KEY|_AUTH|_DSN|_SALT)[A-Z0-9_]{0,40}"
        r"(?<!_ID)(?<!_ARN)(?<!_NAME)(?<!_FILE)(?<!_PATH)(?<!_URL)(?<!_TTL)(?<!_ENABLED)(?<!_VERSION)(?<!_TYPE)"
        rf"""(?:=|["']?:[ \t]+|["']:){_VALUE}"""
    ),
    # A name and a value that are two fields, in JSON, YAML or XML.
    re.compile(
        rf"""(?:{_WORD}|_key|_pass)["']?(?:</\w{{1,20}}>)?[\s,]{{0,80}}["'<]?value["']?\s*[:=>]\s*{_VALUE}""", re.I
    ),
    re.compile(rf"(?<!\S)--?[\w-]{{0,30}}?(?:{_WORD}|pass)[ \t]+(?!-){_VALUE}", re.I),
    re.compile(rf"\b(?:mysql|mariadb|mongo|sshpass|login|redis-cli)\w{{0,8}}\b[^\n|;&]{{0,200}}? -[pa] ?{_VALUE}"),
    re.compile(r"""(?<!\S)(?:-u|--user)[ =]["']?[^\s:]{1,256}:(?!\d+(?!\S))(?P<bare>[^\s"']{1,256})"""),
    re.compile(
        r"\b(?:bearer[ \t]+(?=[\w.~+/-]{6})"
        r"""|authorization["']?:[ \t]*(?:["']|[ \t])(?:\w{1,12} )?)(?P<bare>[^\s"']+)""",
        re.I,
    ),
)
_URL = re.compile(
    r"""://(?:(?P<user>[^/\s@"']{0,256}(?::[^\s@"']{0,256})?)@)?(?P<host>[^/\s"'?#<>]{1,300})"""
    r"""(?P<path>/[^\s"'?#<>]{0,2048})?(?:[?#](?P<query>[^\s"'<>]{0,4096}))?"""
)
# Go's `user:password@tcp(host)/db`, and Oracle's `user/password@host:1521`.
_DSN = re.compile(
    r"(?<![\w/.-])[\w.-]{1,64}(?::(?P<go>\S{1,256}?)@(?:\w{0,12}\(|/|[\w.-]{1,253}:\d)|/(?P<oracle>[^\s/@]{1,64})@(?://)?[\w.-]{1,253}:\d)"
)
_PARAMETER = re.compile(r"sig|signature|code|key|token|secret|pass|pwd|auth|credential|jwt|hmac", re.I)
_CALLED_BY_SECRET = re.compile(
    r"hook|trigger|/bot\d|/ping/|/integrations?/|/enqueue|/ingest|/invoke|/token/|/secret/", re.I
)
_RANDOM = re.compile(
    r"(?<![A-Za-z0-9])(?=[a-z0-9]{0,200}\d)(?=\d{0,200}[a-z])[a-z0-9]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    re.I,
)
# The long ids in these hosts' paths name a tenant, a cluster, a key's version or a commit.
_NAMES_THINGS = re.compile(
    r"(^|\.)(oidc\.eks\.[\w.-]+|(s3|sqs)[\w.-]*\.amazonaws\.com|microsoftonline\.com|sts\.windows\.net|vault\.azure\.net"
    r"|management\.azure\.com|oic\.prod-aks\.azure\.com|googleapis\.com|github\.com|gitlab\.com|githubusercontent\.com)$"
)
_FORMATS = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^\n]*|private key-----"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|sk-(?:proj|ant)-|hv[sb]\.|AIza|SG\.|npm_"
    r"|pypi-|dop_v1_|whsec_|glsa_|dapi)(?=[\w.-]{0,200}\d)[\w.-]{16,}"
    r"|\beyJ[\w-]{8,2048}\.eyJ[\w-]{8,8192}\.[\w-]{8,}"
    r"""|\bkind"?:\s*"?Secret\b"""
)
_REFERS = re.compile(r"true|false|null|none|arn:.*|\$[{(A-Z_].*|\{\{.*|«.*|[\[{]\]?", re.I | re.S)
_MAY_HOLD = re.compile(r"[=:@> ]|[\w.-]{20}")
_BASE64 = re.compile(r"(?:[A-Za-z0-9+/]{4}){5,}(?:[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")
_ESCAPE = re.compile(r'\\+(?:u([0-9a-fA-F]{4})|(["/nt]))')
_ESCAPED = {"n": "\n", "t": "\t"}


def readings(text: str) -> list[str]:
    """The text, and what it says once JSON, a URL, XML or base64 has been taken off it."""
    found = [text]
    if "\\" in text:
        found.append(_ESCAPE.sub(lambda one: chr(int(one[1], 16)) if one[1] else _ESCAPED.get(one[2], one[2]), text))
    if "%" in text or "&" in text:
        found.append(html.unescape(unquote(found[-1])))
    if _BASE64.fullmatch(text):
        try:
            found.append(base64.b64decode(text).decode())
        except (binascii.Error, UnicodeError):
            return found
    return list(dict.fromkeys(found))


@lru_cache(maxsize=8192)
def secrets_in(text: str) -> tuple[str, ...]:
    if not _MAY_HOLD.search(text):
        return ()
    found = (secret for reading in readings(text) for secret in _secrets_in(reading))
    return tuple(dict.fromkeys(secret for secret in found if not _REFERS.fullmatch(secret)))


def hosts_in(text: str) -> list[str]:
    return [url["host"] for url in _URL.finditer(text)]


def _secrets_in(text: str) -> Iterator[str]:
    for pattern in (*_AFTER_A_NAME, _DSN) if "@" in text else _AFTER_A_NAME:
        yield from (value for found in pattern.finditer(text) for value in found.groupdict().values() if value)
    for url in _URL.finditer(text):
        yield from _in_url(url["user"] or "", url["host"], url["path"] or "", url["query"] or "")
    yield from _FORMATS.findall(text)


def _in_url(user: str, host: str, path: str, query: str) -> Iterator[str]:
    name, _, password = user.partition(":")
    if password and not re.match(r"\d+/", password):
        yield password
    # A token can stand in the user's place. Azure's storage URLs have a container there.
    if len(name) >= 8 and not re.fullmatch(r"[a-z_.-]+", name) and ".core.windows." not in host:
        yield name
    for key, _, value in (pair.partition("=") for pair in re.split(r"[&;]", query)):
        if value and (_PARAMETER.search(key) or (key != "ref" and _RANDOM.search(value))):
            yield value
    if not _NAMES_THINGS.search(host):
        yield from _RANDOM.findall(path)
        last = path.rstrip("/").rpartition("/")[2]
        if _CALLED_BY_SECRET.search(host + path) and len(path) > 12 and not re.fullmatch(r"[a-z_-]{0,16}\d?", last):
            yield last
        elif "hook" in host + path and any(
            re.search(r"\d.*[a-z]|[a-z].*\d{3}", step) for step in path.split("/") if len(step) > 7
        ):
            yield path
