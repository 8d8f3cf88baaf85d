"""Files in base64, as frameworks put them in messages. Redaction cannot see into that text."""

import base64
import json
import re
from collections.abc import Iterator
from typing import Any

from eventstore.secrets.redactor import SHORTEST_VALUE, Redactor

LEFT_OUT = "<a file with something to hide>"

# A line break is an escape where the text is JSON, and has more backslashes in JSON within JSON.
_BREAK = r"(?:[\r\n]|\\++[rn])"
_DIGIT = "[A-Za-z0-9+/]"
_FILE = re.compile(
    rf"(?:(?<=\\[rnt])|(?<![A-Za-z0-9+/\\])){_DIGIT}{{16,}}+(?:{_BREAK}++{_DIGIT}++)*+=*"
)
_MARK_DIGITS = bytes(bool(re.match(_DIGIT, chr(byte))) for byte in range(256))
_BREAKS = re.compile(_BREAK)
# Only these stretches are scanned, for an image has few of them and would take seconds whole.
_READABLE = re.compile(rf"[^\x00-\x08\x0e-\x1f\ufffd]{{{SHORTEST_VALUE},}}")
_SEALED = "$secret"  # Redaction masks the whole of a field with such a name.


def sealed(item: Any, redactor: Redactor) -> Any:
    """A shelf's item in a form that is masked whole, if a file in it has something to hide."""
    text = json.dumps(item, ensure_ascii=False)
    return {_SEALED: text} if _is_sealed(item) or has_file_to_hide(text, redactor) else item


def has_file_to_hide(text: str, redactor: Redactor) -> bool:
    return any(_hides(file, redactor) for file in {one[0] for one in _files(text)})


def unsealed(items: list[Any]) -> list[Any]:
    """The items as they were before `sealed`."""
    return [json.loads(item[_SEALED]) if _is_sealed(item) else item for item in items]


def left_out(value: Any, redactor: Redactor) -> Any:
    """Plain data without the files that have something to hide, for what is never read back."""
    if isinstance(value, str):
        return _text_without(value, redactor)
    if isinstance(value, dict):
        return {left_out(key, redactor): left_out(item, redactor) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)([left_out(item, redactor) for item in value])
    return value


def _text_without(text: str, redactor: Redactor) -> str:
    starts = {file.start() for file in _files(text) if _hides(file[0], redactor)}
    if not starts:
        return text
    # Part of a credential, as of a JWT, must stay, or redaction would not know the rest of it.
    for span in redactor.scanner.spans(text):
        if span.category == "secrets":
            starts -= {
                file.start()
                for file in _FILE.finditer(text, span.start, span.end + 1)
                if file.end() <= span.end
            }
    return _FILE.sub(lambda file: LEFT_OUT if file.start() in starts else file[0], text)


def _files(text: str) -> Iterator[re.Match[str]]:
    """As `_FILE.finditer`, which is slow to pass over the text between them."""
    marks, at = text.encode("ascii", "replace").translate(_MARK_DIGITS), 0
    while (start := marks.find(b"\1" * 16, at)) >= 0:
        # The first of these digits may be the letter of an escape, as in `\n`.
        found = _FILE.match(text, start) or _FILE.match(text, start + 1)
        if found:
            yield found
        if (at := found.end() if found else marks.find(0, start)) < 0:
            return


def _is_sealed(item: Any) -> bool:
    return isinstance(item, dict) and _SEALED in item and len(item) == 1


def _hides(file: str, redactor: Redactor) -> bool:
    digits = _BREAKS.sub("", file).rstrip("=")
    data = base64.b64decode(digits + "A" * (-len(digits) % 4))  # "A" is six zero bits.
    readable = _READABLE.findall(data.decode(errors="replace"))
    return bool(readable) and redactor.hides("\n".join(readable))
