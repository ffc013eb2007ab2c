"""Keeps the credentials that a URL can carry, as its user, password or query, from being shown or stored."""

import re

# Up to the last @, because a password that was not percent-encoded can hold any character.
_LOGIN = re.compile(r"(?<=://)(?!git@)\S+@|(?<=\bgit:)(?!git@)[^\s/]+@")
_QUERY = re.compile(r"(?<=\w)(:/[^\s?]*)\?[^\s#]+")


def without_url_secrets(text: str) -> str:
    """The text, with the login and the query taken out of each URL in it."""
    return re.sub(r"\S+", lambda word: _bare(word[0]), text) if "@" in text or "?" in text else text


def _bare(word: str) -> str:
    login, query = _LOGIN.search(word), _QUERY.search(word)
    if login and query and query.end(1) < login.end():
        # The @ may be in the query, or the ? in the password, so neither side is safe to show.
        return word[: login.start()] + "(hidden)"
    return _QUERY.sub(r"\1", _LOGIN.sub("", word))


def may_hold_credential(path: str) -> bool:
    """Whether what should be a plain path has the login or the query of a URL, as a mistyped one does."""
    return bool(re.search(r":[^@\\]*@|\?.*=", path))
