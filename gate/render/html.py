"""What the HTML pages share. A page loads nothing, and its policy allows only its own style and script."""

import base64
import hashlib
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gate.model import phrases
from gate.render.safe import plain


def templates(package: str, longest_text: int) -> Environment:
    """Return the templates of a package, in which every value is shown as text."""

    def text(value: object) -> object:
        # Escaping only stops markup. This also stops text that is invisible, reverses what follows, or has no end.
        if isinstance(value, Markup):
            return value
        return f"{value:,}" if isinstance(value, int) else plain(str(value), longest_text)

    environment = Environment(
        loader=PackageLoader(package, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"day": _day, "minute": _minute, "count": phrases.count}
    return environment


def source(package: str, name: str) -> Markup:
    """Return a package's style or script, to be put into a page as it is."""
    return Markup(PackageLoader(package, "templates").get_source(Environment(), name)[0])


def security_policy(style: str, script: str | None = None) -> str:
    scripts = f" script-src {_hash(script)};" if script else ""
    return f"default-src 'none'; style-src {_hash(style)};{scripts} img-src data:; base-uri 'none'; form-action 'none'"


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _day(time: datetime) -> str:
    return time.astimezone(UTC).date().isoformat()


def _minute(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}"
