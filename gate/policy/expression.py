"""CEL expressions in rules. One that cannot be evaluated is an error, never "does not match"."""

import re
from importlib.util import find_spec
from typing import Any

from gate.model.errors import GateError

_FUNCTIONS = {
    *("size", "contains", "startsWith", "endsWith", "matches", "type", "dyn"),
    *("int", "uint", "double", "string", "bytes", "timestamp", "duration"),
}
_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|map|filter)\s*\(\s*(\w+)\s*,")


class CelExpression:
    """A rule's compiled `expression`. Calling it with an item says whether the item matches."""

    def __init__(self, text: str, place: str) -> None:
        """Compile the text, or raise ValueError if it could never be evaluated. `place` is its file and line."""
        self._text, self._place = text, place
        self._program: Any = None
        # On Alpine the library is not installed. A job that only plans has no need of it.
        if not find_spec("cel"):
            return
        import cel

        try:
            self._program = cel.compile(text)
        except ValueError as error:
            detail = re.search(r"<input>:\d+:\d+: (.{0,80})", str(error))
            raise ValueError(
                f"the expression is not valid CEL{f' ({detail[1]})' if detail else ''}. Correct it."
            ) from None
        # The library accepts any name until it runs, which might be long after the policy is merged.
        names = set(self._program.variables()) - {"item", *_LOOP_VARIABLE.findall(text)}
        names -= {"int", "uint", "double", "bool", "string", "bytes", "list", "map", "null_type"}
        names |= {name for name in self._program.functions() if re.fullmatch(r"[A-Za-z]\w*", name)} - _FUNCTIONS
        if unknown := sorted(name for name in names if not name.startswith("@")):
            raise ValueError(f"the expression uses {unknown[0]!r}, which is not defined. Start from `item`.")

    def __str__(self) -> str:
        return self._text

    def __call__(self, item: dict[str, Any]) -> bool:
        if self._program is None:
            raise GateError(
                f"{self._place}: the library for expressions is not installed, as it has no build for Alpine. Give "
                "this job an image such as python:3.12, with Terraform added if the job needs it."
            )
        try:
            result = self._program.execute({"item": item})
            problem = None if isinstance(result, bool) else "its result is not true or false"
        except KeyError as error:
            problem = f"there is no {error}, or it is hidden or not known yet. Guard it with has()"
        except (TypeError, ValueError, RuntimeError, ArithmeticError, IndexError) as error:
            problem = str(error).partition(". ")[0][:200]
        if problem:
            raise GateError(f"{self._place}: the expression failed on {item['address']}: {problem}.")
        return bool(result)
