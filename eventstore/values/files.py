"""Documents for a model to read."""

import base64
import mimetypes
import re
import zlib
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import force_setattr

from .. import limits
from ..errors import InvalidValue
from .codec import Value

PDF = "application/pdf"

_MEDIA_TYPE = re.compile(r"[a-z]+/[\w.+-]+", re.ASCII)
_TEXT_TYPE = re.compile(r"text/.*|application/(.*[+-])?(json|ndjson|xml|yaml|toml|sql|javascript)")
_PAGE = re.compile(rb"/Type\s{0,9}/Page\b")
_PACKED_OBJECTS = re.compile(rb"/ObjStm\b")
_STREAM = re.compile(rb"stream\r?\n")
_MOST_STREAMS = 10_000
_MOST_UNPACKED = 2**25

# Vendors show a model both the text of a PDF's page and a picture of it.
_TOKENS_PER_PAGE = 2500
_TOKENS_PER_IMAGE = 1500
_BYTES_PER_PAGE = 20_000
_PAGES_UNSEEN = 10


class File(Value, frozen=True):
    """A document for a model, in a `Prompt` or in what a tool returns.

        File("application/pdf", path.read_bytes(), name="invoice.pdf")

    Give one of `data` (bytes, or base64), a `url` that the vendor can fetch, or `text`. Bytes are
    kept as base64, but those of a textual type become `text`, where redaction can read them.

    A file may have 23 MiB. A tool can return files or images alone, or anywhere in a list, a dict
    or a dataclass, and the result's text then names each in its place. So can middleware's
    `Replace` for a tool. A `Result` and a task's result are JSON data, and refuse a file.

    - Redaction: It counts as `prompts` or `tool_results`. A file of a textual type is stored as
      text, and scanned for secrets. A PDF's content is not scanned, so mask its category to encrypt
      it.
    - Budgets and trimming: It is estimated at 2,500 tokens a page. A PDF's pages are counted; one
      by URL is taken for 10, unless you give `pages=`.
    - Summaries: The summariser is given only its name.
    - Middleware and reviews: A result that replaces a tool's is text, and the tool's files go with
      the result that it replaced.

    Files go before a prompt's text, and after a result's. Every vendor takes a text file, and PNG,
    JPEG, GIF or WebP unless the model is known to lack `vision`. Besides those:

    - `openai-responses` takes PDF, also by URL, and Word, Excel and PowerPoint files.
    - `anthropic`, `mistral` and `openrouter` take PDF, also by URL.
    - `openai-chat` and a server of your own take PDF, but not by URL.

    On Chat Completions a result can hold only text, so its other files follow in a user's message.

    If this turn has a file that the vendor does not take, nothing is sent. The call fails with a
    `provider_error` that names the file, and a `FallbackChain` turns to its next model. In later
    turns of the thread, the model is told that the file cannot be shown.

    A `File(..., optional=True)` never fails a call in that way. It is sent if it is text, or if it
    is a PDF or a picture that the vendor takes and the model is known to have `vision`, from the
    catalog or from `capabilities=`. Otherwise the model is told that it cannot be shown.
    """

    media_type: str
    data: str = ""
    url: str = ""
    name: str = ""
    text: str = ""
    size: int = 0
    """How many bytes `data` stands for."""
    pages: int = 0
    """Counted for a PDF's `data`. Give it with a `url`, so that budgets know what to hold."""
    optional: bool = False
    """A model that is not known to take it is told so, and the call goes ahead without it."""

    if TYPE_CHECKING:

        def __init__(
            self,
            media_type: str,
            data: bytes | str = "",
            url: str = "",
            name: str = "",
            text: str = "",
            size: int = 0,
            pages: int = 0,
            optional: bool = False,
        ) -> None: ...

    def __post_init__(self) -> None:
        if not all(isinstance(one, str) for one in (self.url, self.name, self.text)):
            raise InvalidValue("A file's url, name and text are strings.")
        if sum(map(bool, (self.data, self.url, self.text))) != 1:
            raise InvalidValue("A file needs exactly one of data=, url= and text=, and not empty.")
        if not (isinstance(self.media_type, str) and _MEDIA_TYPE.fullmatch(self.media_type)):
            raise InvalidValue(f'{self.media_type!r:.80} is not a plain media type, like "{PDF}".')
        if self.text and not _TEXT_TYPE.fullmatch(self.media_type):
            raise InvalidValue(f"{self.media_type} is not text. Give the file's bytes as data=.")
        limits.check_count("pages", self.pages)
        # A stored file has its size already, and its data may be a placeholder.
        if not isinstance(self.data, str) or (self.data and not self.size):
            self._take(_as_bytes(self.data))

    def _take(self, content: bytes) -> None:
        limits.check_size("The file", len(content), limits.FILE_BYTES)
        if _TEXT_TYPE.fullmatch(self.media_type):
            try:
                force_setattr(self, "text", content.decode())
            except UnicodeDecodeError:
                raise InvalidValue("The file is not UTF-8. Decode it, and give text=.") from None
            content = b""
        elif self.media_type == PDF:
            force_setattr(self, "pages", self.pages or _count_pages(content))
        force_setattr(self, "data", base64.b64encode(content).decode())
        force_setattr(self, "size", len(content))

    def __repr__(self) -> str:
        return f"<File {self.label}>"

    @property
    def is_image(self) -> bool:
        """Whether its media type is that of a picture."""
        return self.media_type.startswith("image/")

    @property
    def filename(self) -> str:
        """Its name, or one that suits its type."""
        return self.name or f"file{mimetypes.guess_extension(self.media_type) or ''}"

    @property
    def label(self) -> str:
        """What stands for it in a text."""
        return f"{self.name} ({self.media_type})" if self.name else self.media_type

    @property
    def tokens(self) -> int:
        """An estimate of the input that it makes."""
        if self.text:
            return 1 + len(self.text) // 3
        if self.is_image:
            return _TOKENS_PER_IMAGE
        guess = 1 + self.size // _BYTES_PER_PAGE if self.size else _PAGES_UNSEEN
        return (self.pages or min(guess, _PAGES_UNSEEN)) * _TOKENS_PER_PAGE


def _as_bytes(data: object) -> bytes:
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    if isinstance(data, str):
        with suppress(ValueError):
            if content := base64.b64decode(data.replace("\n", "").replace("\r", ""), validate=True):
                return content
    raise InvalidValue("A file's data= is its bytes, or base64. Give plain text as text=.")


def _count_pages(pdf: bytes) -> int:
    """Near enough for an estimate, and 0 if it is encrypted. Most PDFs compress their objects."""
    pages, room = len(_PAGE.findall(pdf)), _MOST_UNPACKED
    for mark in islice(_PACKED_OBJECTS.finditer(pdf), _MOST_STREAMS):
        if not (found := _STREAM.search(pdf, mark.end(), mark.end() + 300)):
            continue
        end = pdf.find(b"endstream", found.end())
        if end < 0 or (room := room - (end - found.end())) <= 0:
            break
        with suppress(zlib.error):
            objects = zlib.decompressobj().decompress(pdf[found.end() : end], room)
            pages, room = pages + len(_PAGE.findall(objects)), room - len(objects)
    return pages
