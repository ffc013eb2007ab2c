"""Fills in the templates of the policy and the pipelines."""

import json
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

# Both forges and the shell have their own uses for braces. A macro's last line end is that of the line that calls it.
_TEMPLATES = Environment(
    loader=PackageLoader("gate", "templates"),
    undefined=StrictUndefined,
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: str(value).removesuffix("\n"),
)
_TEMPLATES.filters["quoted"] = lambda value: json.dumps(value, ensure_ascii=False)


def filled(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
