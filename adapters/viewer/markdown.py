"""Markdown as a tree of elements, from which the page builds its own. No markup is ever sent."""

from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

Element = list[object]
"""A tag, its attributes, and then its children: texts and elements."""

_DEEPEST = 16
_SPARE_CELLS = 500
_LINKS = ("http://", "https://", "mailto:")

# A reference's definition would be text that is not shown, and that every use of it repeats.
_parser = MarkdownIt("js-default", {"html": False, "maxNesting": 2 * _DEEPEST}).disable("reference")


def tree(text: str) -> Element | None:
    """None if the text is better shown as it is: it has no markup, or too much."""
    # A table's short rows are filled up, so a short text could make a million cells.
    lines = text.splitlines()
    widest = max((line.count("|") for line in lines), default=0)
    if widest * len(lines) > _SPARE_CELLS + len(text) // 2:
        return None
    root: Element = ["div", {}]
    path = [root]
    for token in _flat(_parser.parse(text)):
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
    paragraphs = [["p", {}, one] for one in text.strip().split("\n\n")]
    return None if root[2:] in ([], paragraphs) else root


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
        case "fence" | "code_block":
            return ["pre", {}, token.content]
        case "image":  # To load it would tell its host who is reading.
            return [*_link(str(token.attrs["src"])), f"Image: {token.content or 'not loaded'}"]
        case "link_open":
            return _link(str(token.attrs["href"]))
        case "ordered_list_open":
            return ["ol", {"start": token.attrs.get("start")}]
        case "th_open" | "td_open":
            align = str(token.attrs.get("style", "")).removeprefix("text-align:")
            return [token.tag, {"data-align": align or None}]
    return [token.tag, {}]


def _link(address: str) -> Element:
    if not address.lower().startswith(_LINKS):
        return ["span", {"title": address}]
    return ["a", {"href": address, "title": address, "target": "_blank", "rel": "noreferrer"}]
