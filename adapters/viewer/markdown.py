"""Markdown as a tree of elements, from which the page builds its own. No markup is ever sent."""

import string
from collections import Counter
from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.ruler import StateBase
from markdown_it.token import Token

Element = list[object]
"""A tag, its attributes, and then its children: texts and elements."""

MAX_CHARACTERS = 200_000
MAX_STEPS = 25_000
"""A step is one try of the parser at a line or a piece of one. Brackets make it try often."""

_DEEPEST = 16
_SPARE_CELLS = 500
_LINKS = ("http://", "https://", "mailto:")
_SYNTAX = {*string.punctuation, *string.whitespace}


class _OutOfSteps(Exception):
    pass


class Renderer:
    """Renders the texts of one request, until they have used up its characters or its steps."""

    def __init__(self) -> None:
        self.characters, self.steps = MAX_CHARACTERS, MAX_STEPS

    def tree(self, text: str) -> Element | None:
        """None if the text is better shown as it is: it has no markup, or too much, or a part of
        it would not be seen."""
        if len(text) > self.characters or self.steps <= 0 or _has_wide_table(text):
            return None
        self.characters -= len(text)
        try:
            tokens = [*_flat(_parser.parse(text, {"renderer": self}))]
        except _OutOfSteps:
            return None
        root = _nested(tokens)
        paragraphs = [["p", {}, one] for one in text.strip().split("\n\n")]
        if root is None or root[2:] in ([], paragraphs):
            return None
        # Markdown drops a link's title, and the cells of a row that is wider than its header.
        unseen = Counter(text) - Counter("".join(map(_shown, tokens)))
        return root if unseen.keys() <= _SYNTAX else None


def _take_step(state: StateBase, *_: object) -> bool:
    """A rule that is tried before all others, and never matches."""
    state.env["renderer"].steps -= 1
    if state.env["renderer"].steps < 0:
        raise _OutOfSteps
    return False


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """Addresses stay as they were written."""
        return url


_parser = _Parser("js-default", {"html": False, "maxNesting": 2 * _DEEPEST})
# A reference's definition would be text that is not shown, and that every use of it repeats.
_parser.disable(["reference", "entity"])
_parser.block.ruler.before("table", "step", _take_step, {"alt": ["paragraph", "blockquote"]})
_parser.inline.ruler.before("text", "step", _take_step)


def _has_wide_table(text: str) -> bool:
    """A table's short rows are filled up, so a short text could make a million cells."""
    lines = text.splitlines()
    widest = max((line.count("|") for line in lines), default=0)
    return widest * len(lines) > _SPARE_CELLS + len(text) // 2


def _nested(tokens: list[Token]) -> Element | None:
    root: Element = ["div", {}]
    path = [root]
    for token in tokens:
        if token.hidden:
            continue
        if token.nesting < 0:
            path.pop()
            continue
        path[-1].append(node := _node(token))
        if token.nesting > 0 and isinstance(node, list):
            path.append(node)
        if len(path) > _DEEPEST:
            return None
    return root


def _shown(token: Token) -> str:
    """The characters of the source that a token's node has."""
    if token.markup == "autolink":  # Its address is its text, which is a token of its own.
        return ""
    return f"{token.content}{token.info}{token.attrs.get('href', token.attrs.get('src', ''))}"


def _flat(tokens: Iterable[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or () if token.type == "inline" else [token]


def _node(token: Token) -> Element | str:
    match token.type:
        case "text":
            return token.content
        case "softbreak" | "hardbreak":
            return ["br", {}]
        case "code_inline":
            return ["code", {}, token.content]
        case "fence" if token.info:
            return ["div", {}, ["small", {}, token.info], ["pre", {}, token.content]]
        case "fence" | "code_block":
            return ["pre", {}, token.content]
        case "image":  # To load it would tell its host who is reading.
            return ["span", {}, f"Image {token.content} at {token.attrs['src']}, not loaded"]
        case "link_open":
            return _link(str(token.attrs["href"]))
        case "list_item_open" if token.info:  # Its own number, and not the next in turn.
            return ["li", {"value": token.info}]
        case "th_open" | "td_open":
            align = str(token.attrs.get("style", "")).removeprefix("text-align:")
            return [token.tag, {"data-align": align or None}]
    return [token.tag, {}]


def _link(address: str) -> Element:
    if not address.lower().startswith(_LINKS):
        return ["span", {"title": address}]
    return ["a", {"href": address, "title": address, "target": "_blank", "rel": "noreferrer"}]
