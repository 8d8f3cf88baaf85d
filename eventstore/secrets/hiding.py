"""Putting placeholders into an event's plain data: for whole fields, and for spans in text."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any

from . import rules
from .scanning import Scanner, Span, placeholder, replaced

# As in {"name": "DB_PASSWORD", "value": …}, which is how many APIs list variables and headers.
_NAME_KEYS, _VALUE_KEYS = ("name", "Name", "key", "Key"), ("value", "Value")
_LEAST_NUMBER = 100_000
"""A smaller number under the name `password` is more likely a count."""
_COMMAND_WORDS = 20
"""How far back in a list to look for the command that an option belongs to."""


def at_path(data: Any, path: str, hide: Callable[[Any], Any]) -> Any:
    """Apply `hide` at a dotted path. It goes through lists, where `parts:text` picks by tag."""
    if isinstance(data, list | tuple):
        return [at_path(item, path, hide) for item in data]
    step, _, rest = path.partition(".")
    field, _, tag = step.partition(":")
    value = data.get(field) if isinstance(data, dict) else None
    if value is None or value == "":
        return data
    if tag:
        value = [at_path(one, rest, hide) if one["type"] == tag else one for one in value]
    else:
        value = at_path(value, rest, hide) if rest else hide(value)
    return data | {field: value}


def whole(value: Any, name: str, action: str) -> Any:
    """A placeholder that a field of the value's type can hold."""
    text = placeholder(name, action)
    if isinstance(value, dict):
        return {text: text}
    if isinstance(value, list | tuple):
        return [text]
    return text.encode() if isinstance(value, bytes) else text


def arguments(given: Any, names: Collection[str], action: str) -> Any:
    """A tool call's arguments, as JSON or as plain data, without those of these names."""
    if not isinstance(given, str):
        return _named(given, names, action)
    try:
        parsed = json.loads(given, strict=False)
        hidden = _named(parsed, names, action)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):  # There is no telling where such an argument ends.
        return whole(given, "argument", action) if any(name in given for name in names) else given
    return given if hidden == parsed else json.dumps(hidden, ensure_ascii=False)


def _named(value: Any, names: Collection[str], action: str) -> Any:
    if isinstance(value, list | tuple):
        return type(value)([_named(item, names, action) for item in value])
    if isinstance(value, dict):
        return {
            key: placeholder("argument", action) if key in names else _named(item, names, action)
            for key, item in value.items()
        }
    return value


class SpanHider:
    """Hides the spans of some categories, wherever in the data there is text."""

    def __init__(self, scanner: Scanner, categories: Collection[str], action: str) -> None:
        self._scanner = scanner
        self._categories = categories
        self._action = action

    def anywhere(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, bytes | bytearray):
            return self.text(value.decode("latin-1")).encode("latin-1")
        if isinstance(value, list | tuple):
            return type(value)(self._items(value))
        if isinstance(value, dict):
            return self._mapping(value)
        return value

    def text(self, text: str, before: str = "") -> str:
        """`before` is what a delta follows, where a span may have begun."""
        start = len(before)
        spans = [
            Span(span.start - start, span.end - start, span.name, span.category)
            for span in self._scanner.spans(before + text)
            if span.end > start and span.category in self._categories
        ]
        return replaced(text, spans, self._action) if spans else text

    def _items(self, items: Sequence[Any]) -> list[Any]:
        """In a list, what comes before an item may say that it is a credential."""
        hidden = [self.anywhere(item) for item in items]
        for at, pair in enumerate(pairwise(items), 1):
            if _is_long_option(*pair) or (len(items) == 2 and _is_pair(*pair)):
                hidden[at] = self._field(*pair)
            elif _has_short_option(*pair):
                earlier = items[max(0, at - _COMMAND_WORDS) : at]
                command = " ".join(word for word in earlier if isinstance(word, str))
                if self.text(items[at], before=f"{command} ") != hidden[at]:
                    hidden[at] = placeholder("password", self._action)
        return hidden

    def _mapping(self, mapping: dict[Any, Any], name: object = None) -> dict[Any, Any]:
        """`name` is what its `value` goes by, if that is known from outside."""
        hidden: dict[Any, Any] = {}
        name = name or next((mapping[key] for key in _NAME_KEYS if key in mapping), None)
        for key, value in mapping.items():
            new_key = self.anywhere(key)
            if new_key != key and (new_key in hidden or new_key in mapping):
                new_key = f"{new_key}{len(hidden)}"  # Two hidden keys must not become one.
            hidden[new_key] = self._field(name if name and key in _VALUE_KEYS else key, value)
        return hidden

    def _field(self, name: object, value: Any) -> Any:
        """A value that goes by a name. If that is a credential's, all of it is hidden."""
        known = _names_a_credential(name)
        if not (known and "secrets" in self._categories):
            return self.anywhere(value)
        if isinstance(value, list | tuple):
            return type(value)([self._field(name, item) for item in value])
        if isinstance(value, dict):
            return self._mapping(value, name)
        if isinstance(value, str | bytes):
            hide = len(value) >= (rules.TOKEN_LENGTH if known["token"] else 1)
        else:
            hide = bool(known["password"]) and isinstance(value, int) and value >= _LEAST_NUMBER
        return whole(value, "secret", self._action) if hide else self.anywhere(value)


def _names_a_credential(name: object) -> re.Match[str] | None:
    return rules.FIELD.search(name[-24:]) if isinstance(name, str) else None


def _is_long_option(name: object, value: object) -> bool:
    """In a command's arguments, as in ["mysql", "--password", "hunter2"]."""
    is_option = isinstance(name, str) and name[:2] == "--" and _names_a_credential(name)
    return bool(is_option) and isinstance(value, str) and value[:1] != "-"


def _has_short_option(previous: object, word: object) -> bool:
    """As in ["mysql", "-phunter2"] and ["sshpass", "-p", "hunter2"]."""
    return isinstance(word, str) and (word[:2] == "-p" or previous in ("-p", "-P", "-a", "-u"))


def _is_pair(name: object, value: object) -> bool:
    """A name and its value, as a header is, and not two names, as in ["password", "email"]."""
    return isinstance(value, str) and bool(_names_a_credential(name)) and rules.is_not_a_word(value)
