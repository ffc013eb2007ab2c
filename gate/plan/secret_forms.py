"""Finds the secrets in a text by where they stand: after a name, in a command, in a URL, or in a known format.

Every repeat in these patterns is bounded or is read only once, so a search is linear in the text.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse, pairwise

from gate.model.patterns import lazy_pattern
from gate.plan.readings import readings
from gate.plan.secret_words import Announces, announced_by, is_plain, is_secret_after, looks_random, may_announce

# How far from a name the other field of its pair may be.
_NEAR = 160
_NAME = lazy_pattern(r"[\w.-]++")
_LONGEST_NAME = 120
_VALUE = lazy_pattern(
    r""""(?P<double>[^"]{1,256}+)|'(?P<single>[^']{1,256}+)|\{(?P<braced>[^{}"\s][^}\n]{0,256}+)\}"""
    r"""|(?P<bare>[^\s"'<]\S{0,256}+)"""
)
# Where a value without quotes ends depends on the syntax around it, so each possible end is tried.
_ENDS = tuple(map(lazy_pattern, (r"""[^"'<&;,]*""", r"""[^"'<;]*""", "[^;]*")))
_SETTING = lazy_pattern(r"[^;\n]{1,256}+(?=;)")
_ASSIGNS = lazy_pattern(
    r"""["']?\]?[ \t]{0,40}+(?:=>|:=|=|(?P<colon>:))[ \t]{0,40}+(?:[|>][+-]?\r?\n\s{0,80}+|\s{1,80}+(?=["']))?"""
)
_NEXT_WORD = lazy_pattern(r"""["']?(?:[ \t]{1,40}+|(?P<comma>,)\s{0,80}+|\r?\n[ \t]{0,80}+- )(?![-=])""")
_ELEMENT = lazy_pattern(
    r"""["']?(?:\s[^<>]{0,80}+)?>\s{0,80}+(?:<!\[CDATA\[|<value>)?([^<]{1,256}+)(?:</|(?<=.{256}))""", re.I
)
_LABEL = lazy_pattern(r"""(?:name|key|field|header)["']?\s{0,8}[:=>]\s{0,8}["']?\Z""", re.I)
_VALUE_FIELD = lazy_pattern(r"""(?<!/)values?["']?\s{0,8}[:=>]\s{0,8}\[?""", re.I)
_RECORD_ENDS = lazy_pattern(r"[{}]|/>|\n\s{0,80}- |</(?!name|key|value)", re.I)
_IN_PROSE = ("secret", "secrets", "token", "tokens", "credential", "credentials", "pass", "authorization")
_GOES_ON_IN_WORDS = lazy_pattern(r"[a-z]{1,16} [a-z]")

_ARGUMENT = r"""["']?(?P<secret>[^\s"'|;-][^\s"']{0,256}+)"""
_SAME_COMMAND = r"\b[^\n|;&]{0,120}?"
# Programs that take a password with no word that says so.
_COMMANDS = tuple(
    lazy_pattern(pattern)
    for pattern in (
        rf"\b(?:mysql|mariadb)\w{{0,8}}{_SAME_COMMAND} -p{_ARGUMENT}",
        rf"\b(?:mongo\w{{0,8}}|sshpass|login){_SAME_COMMAND} -p ?(?![\d:]{{2,11}}(?!\S)){_ARGUMENT}",
        rf"\bredis-cli{_SAME_COMMAND} -a {_ARGUMENT}",
        rf"\b(?:sqlcmd|bcp){_SAME_COMMAND} -P ?{_ARGUMENT}",
        rf"\bldap[a-z]{{3,8}}{_SAME_COMMAND} -w ?{_ARGUMENT}",
        rf"\b(?:curl|wget){_SAME_COMMAND} (?:-u ?|--user[ =])[\"']?[^\s:]{{1,128}}+:{_ARGUMENT}",
        rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,128}}+ ){{1,2}}{_ARGUMENT}",
        rf"\b(?:(?i:net user) \S{{1,64}}+ (?!/)|vault login |(?i:ConvertTo-SecureString (?:-String )?)){_ARGUMENT}",
        rf"\b(?i:identified (?:with \w{{1,40}} )?by) {_ARGUMENT}",
        rf"\b(?:echo|printf) (?:-n )?(?:[\"']?[\w.-]{{1,64}}+:)?{_ARGUMENT}[\"']? ?\|[^\n|;&]{{0,120}}?passw(?:or)?d",
        r"""\b(?i:bearer|authorization["']?:[ \t]{0,8}["']?[a-z]{1,12})[ \t]{1,8}(?![a-z]{1,16} [a-z])"""
        r"(?P<secret>[\w.~+/=-]{6,256}+)",
    )
)
# These options often take a password, and as often something else.
_SHORT_OPTION = lazy_pattern(
    r"""(?<!\S)(?:-[pPwak] |(?:-u ?|--user[ =])["']?[^\s:]{1,128}+:)["']?([^\s"'/]{8,256}+)(?!/)"""
)
_URL = lazy_pattern(r"""[a-z]{0,5}://[^\s"'<>]++""")
_PORT = lazy_pattern(r"\d{2,5}[/?#]")
# Go's `user:password@tcp(host)/db`, Snowflake's `user:password@host/db` and Oracle's `user/password@host`.
_DSN = lazy_pattern(
    r"(?<![\w/.-])[\w.-]{1,64}+(?::(?!//)(?P<go>\S{1,128})@(?:\w{0,12}+\(|/|[\w.-]{1,253}+(?::\d|/\w))"
    r"|/(?P<oracle>[^\s/@]{1,64}+)@(?P<service>(?://)?[\w.-]{1,253}+:\d)?)"
)
_CALLED_BY_SECRET = lazy_pattern(
    r"hook|trigger|/bot\d|/ping/|/integrations?/|/enqueue|/ingest|/invoke|/token/|/secret/|/key/", re.I
)
_NUMBERED = lazy_pattern(r"\d.{0,8}[a-z]|[a-z].{0,8}\d{3}")
_WORDS = lazy_pattern(r"(?:[A-Z]?[a-z]{1,16}(?:[_.-]|\Z))*+(?:[a-z]{0,16}\d)?")
# The long ids in these hosts' paths name a tenant, a cluster, a key's version or a commit.
_NAMES_THINGS = lazy_pattern(
    r"(^|\.)(oidc\.eks\.[\w.-]+|(s3|sqs|cognito-idp|cloudfront)[\w.-]*\.amazonaws\.com|microsoftonline\.com|sts\.windows\.net"
    r"|vault\.azure\.net|management\.azure\.com|oic\.prod-aks\.azure\.com|googleapis\.com|github\.com|gitlab\.com"
    r"|githubusercontent\.com|okta\.com)$"
)
_FORMATS = lazy_pattern(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^\n]*|private key-----"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|sk-(?:proj|ant)-|hv[sb]\.|AIza|SG\.|npm_"
    r"|pypi-|dop_v1_|whsec_|glsa_|dapi)(?=[\w.-]{0,200}\d)[\w.-]{16,}"
    r"|(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}"
    r"""|\bkind"?:\s{0,8}"?Secret\b"""
)
_REFERS = lazy_pattern(r"\$[{(].*|\$(?:[A-Z_]+|[a-z_]+|[A-Z0-9]+_[A-Z0-9_]+)(?:[\"';,&].*)?|\{\{.*", re.S)
_MAY_HOLD = lazy_pattern(r"[=:@>\s]|[\w.+/-]{20}")


@lru_cache(maxsize=8192)
def holds_secret(text: str) -> bool:
    """Whether something in a text stands where a secret stands."""
    return not all(map(_REFERS.fullmatch, secret_parts(text)))


def secrets_in(text: str) -> list[str]:
    """What stands where a secret stands, but for references such as $PASSWORD."""
    return [part for part in dict.fromkeys(secret_parts(text)) if not _REFERS.fullmatch(part)]


def secret_parts(text: str) -> Iterator[str]:
    """All that stands where a secret stands. Where the end of one is unsure, each possible form of it is given."""
    for reading in readings(text) if _MAY_HOLD.search(text) else ():
        for find in (_FORMATS.findall, _after_names, _in_commands, _in_urls, _in_dsns):
            yield from filterfalse(is_plain, find(reading))


def _after_names(text: str) -> Iterator[str]:
    # A long name is cut, perhaps in the middle of a word, so the words of the whole text do not speak for it.
    if len(text) <= _LONGEST_NAME and not may_announce(text):
        return
    for name in _NAME.finditer(text):
        if announced := announced_by(name[0][-_LONGEST_NAME:]):
            for forms in _values_of(name, announced):
                # The shortest form decides, so that `false,` in JSON is still a switch.
                if forms and (is_secret_after(announced, forms[0]) or (len(forms[0]) < 2 and len(forms[-1]) > 5)):
                    yield from forms


def _values_of(name: re.Match[str], announced: Announces) -> Iterator[list[str]]:
    """The values that a name may be the name of, each in its possible forms."""
    text, start, end = name.string, name.start(), name.end()
    before = text[max(start - 24, 0) : start]
    is_label = _LABEL.search(before) is not None
    if assigns := _ASSIGNS.match(text, end):
        # A colon alone also joins the steps of an ARN, and a token's issuer to a claim.
        in_an_id = assigns[0] == ":" and (before.endswith(":") or not announced_by(name[0].rpartition(".")[2][-40:]))
        in_prose = assigns["colon"] and re.search(r"[a-z] \Z", before) and _GOES_ON_IN_WORDS.match(text, assigns.end())
        if not (in_an_id or in_prose):
            yield _value_at(text, assigns.end())
    elif (gap := _NEXT_WORD.match(text, end)) and not is_label and _takes_next_word(name, announced, gap, before):
        yield _value_at(text, gap.end())
    if (is_label or re.search(r"<(\w+:)?\Z", before)) and (element := _ELEMENT.match(text, end)):
        yield [element[1].removesuffix("]]>").strip()]
    if is_label:
        after = _RECORD_ENDS.split(text[end : end + _NEAR], maxsplit=1)[0]
        earlier = _RECORD_ENDS.split(text[max(start - _NEAR, 0) : start])[-1]
        if field := _VALUE_FIELD.search(text, end, end + len(after)) or _VALUE_FIELD.search(
            text, start - len(earlier), start
        ):
            yield _value_at(text, field.end())


def _takes_next_word(name: re.Match[str], announced: Announces, gap: re.Match[str], before: str) -> bool:
    """With no sign between them, a name and a word may be a setting, or a sentence, or two entries of a list."""
    if name[0].startswith("-"):
        return True
    if gap["comma"] or "\n" in gap[0]:
        return before.endswith(("('", '("'))
    if announced is Announces.PERHAPS or not (value := _VALUE.match(name.string, gap.end())):
        return False
    if not value["bare"]:
        return gap[0][0] not in "\"'"
    ends_line = name.string[value.end() : value.end() + 1] in ("", "\n", "\r")
    starts_line = re.search(r"(\A|\n)[ \t]*(ENV )?\Z", before) is not None
    is_setting = starts_line and ends_line and ("_" in name[0] or (name[0].islower() and name[0] not in _IN_PROSE))
    has_digit = announced is Announces.PASSWORD and re.search(r"[A-Za-z]{4}\d", value["bare"]) is not None
    return is_setting or has_digit or looks_random(value["bare"])


def _value_at(text: str, start: int) -> list[str]:
    """The forms that the value here may have, the shortest first."""
    if not (value := _VALUE.match(text, start)):
        return []
    if not (bare := value["bare"]):
        return [value[value.lastgroup or 0]]
    if bare[0] in "[{" and bare[1:2] in ("", '"', "{", "}", "]"):
        return []
    forms = [found[0] for ending in _ENDS if (found := ending.match(bare))]
    setting = _SETTING.match(text, start) if text[start - 1] == "=" and not _REFERS.match(bare) else None
    # A user's name may come first, as in --auth=admin:password.
    password = [forms[0].partition(":")[2]] if ":" in forms[0] and "://" not in bare else []
    return [forms[0].rstrip("}])"), *password, *([setting[0]] if setting else ()), *forms]


def _in_commands(text: str) -> Iterator[str]:
    if " " in text:
        yield from (found["secret"] for command in _COMMANDS for found in command.finditer(text))
        yield from filter(looks_random, _SHORT_OPTION.findall(text))


def _in_dsns(text: str) -> Iterator[str]:
    for dsn in _DSN.finditer(text) if "@" in text else ():
        # An image with a digest, and an action with a version, are written like Oracle's short form.
        if dsn["go"] and not dsn.string.startswith("sha256:", dsn.end("go") + 1):
            yield dsn["go"]
        elif dsn["oracle"] and not dsn.string.startswith("sha256:", dsn.end("oracle") + 1):
            yield from [dsn["oracle"]] if dsn["service"] or looks_random(dsn["oracle"]) else ()


def _in_urls(text: str) -> Iterator[str]:
    for url in _URL.findall(text) if "://" in text else ():
        # One URL may hold others, as a list of servers and a redirect do.
        pieces = url.split("://")
        for scheme, rest in dict.fromkeys([(pieces[0], url.partition("://")[2]), *pairwise(pieces)]):
            yield from _in_url(rest, is_web=scheme.endswith(("http", "https", "wss")))


def _in_url(rest: str, *, is_web: bool) -> Iterator[str]:
    authority = re.split("[/?#]", rest, maxsplit=1)[0]
    login, _, host = authority.rpartition("@")
    user, colon, _ = authority.partition(":")
    # A password may hold `@` and `/` unescaped, so it may run to the first `@`, to the host, or to the last `@`.
    tail = rest[len(user) + 1 :]
    if colon and "@" in tail and not ((is_web or "@" in user) and _PORT.match(tail)):
        forms = (tail.partition("@")[0], login.partition(":")[2], tail.rpartition("@")[0])
        yield from forms if not _PORT.match(tail) or looks_random(forms[0]) else ()
    # A token can stand in the user's place. Azure's storage URLs have a container there.
    name = login.partition(":")[0]
    if ".core.windows." not in host and (looks_random(name) or (is_web and len(name) >= 16 and name.isalnum())):
        yield name
    path, _, query = rest[len(authority) :].replace("#", "?").partition("?")
    for key, _, value in (pair.partition("=") for pair in re.split(r"[&;?]", query)):
        named = key == "code" or announced_by(key[-_LONGEST_NAME:])
        if named or (key != "ref" and looks_random(value)):
            yield value
    if is_web and not _NAMES_THINGS.search(host[-253:]):
        steps = path.strip("/").split("/")
        yield from (part for step in steps if looks_random(step) for part in (step, step.rpartition(":")[2]))
        if _CALLED_BY_SECRET.search(host + path) and len(path) > 12:
            yield from (step for step in steps if len(step) > 7 and _NUMBERED.search(step))
            yield from steps[-1:] if not _WORDS.fullmatch(steps[-1]) else ()
