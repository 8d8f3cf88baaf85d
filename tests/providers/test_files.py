"""Files in prompts and in tools' results: on each wire, and in the journal."""

import base64
import dataclasses
import json
import zlib

import msgspec
import pydantic
import pytest

import eventstore as es
from eventstore.adapters.viewer import story
from eventstore.harness.testing import ScriptedModel, call

from .support import PROVIDERS, body, calling, every_wire, request_for, vendor

pytestmark = pytest.mark.anyio

BYTES = b"%PDF-1.4 <</Type/Pages>> <</Type /Page>> <</Type/Page>>"
DATA = base64.b64encode(BYTES).decode()
INLINE = f"data:application/pdf;base64,{DATA}"
URL = "https://example.com/a.pdf"
PDF = es.File("application/pdf", BYTES, name="a.pdf")
LINKED = es.File("application/pdf", url=URL)
WORD = es.File("application/msword", b"\xd0\xcf", name="a.doc")
ZIP = es.File("application/zip", b"PK", name="a.zip")
CSV = es.File("text/csv", "å,b".encode(), name="a.csv")
PARTS = {
    "chat": {"type": "file", "file": {"filename": "a.pdf", "file_data": INLINE}},
    "responses": {"type": "input_file", "filename": "a.pdf", "file_data": INLINE},
    "anthropic": {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": DATA},
        "title": "a.pdf",
    },
}


def giving(result, **policy):
    return es.tool(lambda: result, name="fetch", read_only=True, **policy)


def history(sent):
    return sent.get("input") or sent["messages"]


def test_bytes_and_base64_make_the_same_file():
    assert es.File("application/pdf", data=DATA, name="a.pdf") == PDF
    assert (PDF.data, PDF.size, PDF.pages) == (DATA, len(BYTES), 2)
    assert (CSV.text, CSV.data) == ("å,b", "")


def test_pages_are_counted_in_compressed_objects():
    packed = b"<</Type/ObjStm/N 3>>\nstream\r\n%s\nendstream" % zlib.compress(b"/Type /Page " * 3)
    assert es.File("application/pdf", BYTES + packed * 2).pages == 8


@pytest.mark.parametrize(
    ("kind", "options", "words"),
    [
        ("application/pdf", {}, "exactly one"),
        ("application/pdf", {"data": BYTES, "url": URL}, "exactly one"),
        ("application/pdf", {"data": "invoice.pdf"}, "bytes, or base64"),
        ("application/pdf", {"text": "words"}, "not text"),
        ("text/plain", {"data": b"\xff"}, "not UTF-8"),
        ("pdf", {"data": BYTES}, "media type"),
    ],
)
def test_a_file_that_no_vendor_could_read_is_refused(kind, options, words):
    with pytest.raises(es.InvalidValue, match=words):
        es.File(kind, **options)


def test_a_file_that_no_event_could_hold_is_refused():
    with pytest.raises(es.TooLarge):
        es.File("application/pdf", bytes(24 * 2**20))


async def test_files_among_the_images_are_refused(journal):
    with pytest.raises(es.InvalidValue, match="images="):
        await es.Agent("a", model=ScriptedModel([])).run(journal, es.Prompt("?", (PDF,)))


@every_wire
async def test_a_prompts_files_go_before_its_text(wire):
    [message] = history(await request_for(wire, [es.Prompt("?", files=[PDF, CSV])]))
    pdf, csv, text = message["content"]
    assert (pdf, text["text"]) == (PARTS[wire], "?")
    assert "å,b" in str(csv)


@pytest.mark.parametrize(
    ("wire", "options", "file", "part"),
    [
        ("responses", {}, LINKED, {"type": "input_file", "file_url": URL}),
        (
            "responses",
            {},
            WORD,
            {
                "type": "input_file",
                "filename": "a.doc",
                "file_data": "data:application/msword;base64,0M8=",
            },
        ),
        ("anthropic", {}, LINKED, {"type": "document", "source": {"type": "url", "url": URL}}),
        ("chat", {"vendor": "mistral"}, PDF, {"type": "document_url", "document_url": INLINE}),
        (
            "chat",
            {"vendor": "openrouter"},
            LINKED,
            {"type": "file", "file": {"filename": "file.pdf", "file_data": URL}},
        ),
    ],
)
async def test_each_vendors_own_form(wire, options, file, part):
    sent = await request_for(wire, [es.Prompt("?", files=[file])], **options)
    assert history(sent)[0]["content"][0] == part


async def test_a_text_file_reaches_a_server_that_takes_only_strings():
    sent = await request_for("chat", [es.Prompt("?", files=[CSV])], vendor="deepseek")
    assert history(sent)[0]["content"] == "[File: a.csv (text/csv)]\nå,b\n[End of file]\n\n?"


@every_wire
async def test_a_tools_files_follow_its_result(journal, wire):
    mock, sent = vendor([calling(wire, "fetch", "fetch"), body(wire)])
    agent = es.Agent("a", model=PROVIDERS[wire]("m", **mock), tools=[giving(PDF)])
    run = await agent.run(journal, "Go")
    said = history(sent[1])
    if wire == "chat":
        assert [one["role"] for one in said[2:]] == ["tool", "tool", "user", "user"]
        results = [one["content"] for one in said[4:]]
    elif wire == "responses":
        results = [one["output"] for one in said[3:]]
    else:
        results = [one["content"] for one in said[2]["content"]]
    assert [parts[1:] for parts in results] == [[PARTS[wire]]] * 2
    assert (await agent.replay(journal, run.id)).ok


@pytest.mark.parametrize(
    ("wire", "options", "file"),
    [
        *((wire, {}, ZIP) for wire in PROVIDERS),
        ("anthropic", {}, WORD),
        ("anthropic", {}, es.File("image/tiff", b"II")),
        ("chat", {}, LINKED),
        ("chat", {"vendor": "groq"}, PDF),
        ("chat", {"capabilities": ["tools"]}, es.File("image/png", b"PNG")),
    ],
)
@pytest.mark.parametrize("from_tool", [False, True])
async def test_a_file_that_a_wire_cannot_take_fails_that_run_and_not_its_thread(
    journal, wire, options, file, from_tool
):
    mock, sent = vendor([calling(wire, "fetch")] * from_tool + [body(wire)])
    agent = es.Agent("a", model=PROVIDERS[wire]("m", **mock, **options), tools=[giving(file)])
    run = await agent.run(journal, es.Prompt("?", files=[] if from_tool else [file]), thread_id="t")
    assert f"cannot be sent the file {file.label}" in run.error.message
    assert (len(sent), run.usage.total_tokens) == (from_tool, 15 * from_tool)
    assert (await agent.run(journal, "Never mind.", thread_id="t")).output == "Hello"
    assert "It cannot be shown" in json.dumps(sent[-1])


async def test_a_fallback_can_take_the_file(journal):
    chain = es.FallbackChain([es.Anthropic("m", **vendor([body("anthropic")])[0])])
    agent = es.Agent(
        "a", model=es.OpenAIChat("m", vendor="groq", **vendor([])[0]), middleware=[chain]
    )
    assert (await agent.run(journal, es.Prompt("?", files=[PDF]))).output == "Hello"


@dataclasses.dataclass
class Invoice:
    number: int
    scan: es.File


class Letter(pydantic.BaseModel, arbitrary_types_allowed=True):
    scan: es.File


@pytest.mark.parametrize(
    ("result", "text", "files"),
    [
        (PDF, "[File 1: a.pdf (application/pdf)]", [PDF]),
        (
            ["Two:", LINKED, CSV],
            '["Two:", "[File 1: application/pdf]", "[File 2: a.csv (text/csv)]"]',
            [LINKED, CSV],
        ),
        (
            {"it": Invoice(7, LINKED)},
            '{"it": {"number": 7, "scan": "[File 1: application/pdf]"}}',
            [LINKED],
        ),
        (Letter(scan=LINKED), '{"scan": "[File 1: application/pdf]"}', [LINKED]),
        (es.Image("image/png", "AAAA"), "[File 1: image/png]", [es.File("image/png", "AAAA")]),
        ({"media_type": "a/b", "url": "u"}, '{"media_type": "a/b", "url": "u"}', []),
    ],
)
async def test_files_are_found_anywhere_in_a_result(journal, result, text, files):
    agent = es.Agent("a", model=ScriptedModel([call("fetch"), "Read."]), tools=[giving(result)])
    await agent.run(journal, "Go", thread_id="t")
    stored = journal.threads.messages("t")[2]
    assert (stored.text, list(stored.files)) == (text, files)


@pytest.mark.parametrize("policy", [{}, {"prompts": "mask", "tool_results": "mask"}])
async def test_what_is_hidden_in_the_journal_reaches_the_model_after_a_resume(tmp_path, policy):
    secret = "sk-ant-api03-" + "aB3" * 20
    files = (PDF, es.File("text/plain", f"The key is {secret}".encode()))
    seen = []
    model = ScriptedModel([call("fetch"), lambda said: seen.extend(said) or "Read."])
    agent = es.Agent("a", model=model, tools=[giving(files)])
    path = tmp_path / "journal.jsonl"
    with es.connect(path, key="k" * 40, redaction=es.Redaction(**policy)) as journal:
        for prompt in es.Prompt("?", files=files), "Again":
            seen.clear()
            await agent.run(journal, prompt, thread_id="t")
    assert seen[0].files == seen[2].files == files
    stored = path.read_text()
    assert (secret in stored, stored.count(DATA)) == (False, 0 if policy else 3)


async def test_a_fork_has_the_files(journal):
    agent = es.Agent("a", model=ScriptedModel([lambda said: said[0].files[0].name]))
    run = await agent.run(journal, es.Prompt("?", files=[PDF]))
    fork = journal.runs.fork(run.id, at=1)
    assert (await agent.resume(journal, fork.id)).output == "a.pdf"


async def test_a_files_pages_count_towards_a_budget_and_a_trim(journal):
    book = es.Prompt("?", files=[es.File("application/pdf", url=URL, pages=100)])
    model, seen = ScriptedModel(["Read."]), []
    run = await es.Agent("a", model=model, budget=es.Budget(input_tokens=100_000)).run(
        journal, book
    )
    assert (run.error.kind, run.model_calls) == ("budget", 0)
    agent = es.Agent(
        "a", model=model, context=lambda said: seen.append(es.KeepLast(tokens=100_000)(said))
    )
    await agent.run(journal, book, thread_id="t")
    await agent.run(journal, "And now?", thread_id="t")
    assert seen == [None, es.Trim(keep=2)]


async def test_the_viewers_story_names_a_file_and_leaves_out_its_data(journal):
    agent = es.Agent("a", model=ScriptedModel([call("fetch"), "Read."]), tools=[giving(PDF)])
    run = await agent.run(journal, es.Prompt("?", files=[PDF]))
    briefs = [story._brief(one, None) for one in journal.read(run.stream)]
    told = msgspec.json.encode(briefs).decode()
    assert (told.count('"name":"a.pdf"'), DATA in told) == (2, False)


@every_wire
@pytest.mark.parametrize("capabilities", [None, ["tools"], ["tools", "vision"]])
async def test_an_optional_file_goes_only_to_a_model_that_is_known_to_see(
    journal, wire, capabilities
):
    files = [msgspec.structs.replace(one, optional=True) for one in (PDF, ZIP, CSV)]
    picture = es.File("image/png", b"picture", optional=True)
    mock, sent = vendor([calling(wire, "fetch"), body(wire)])
    model = PROVIDERS[wire]("m", capabilities=capabilities, **mock)
    agent = es.Agent("a", model=model, tools=[giving([picture, *files])])
    assert (await agent.run(journal, "Go")).output == "Hello"
    said, sees = str(sent[1]), "vision" in (capabilities or ())
    assert (picture.data in said, DATA in said, "å,b" in said) == (sees, sees, True)
    assert said.count("It cannot be shown") == (1 if sees else 3)


@pytest.mark.parametrize("hook", ["before_tool", "after_tool"])
@pytest.mark.parametrize("replayable", [True, False])
async def test_middleware_can_replace_a_result_with_files(journal, hook, replayable):
    hooks = {hook: lambda *_: es.Replace({"scan": PDF}), "replayable": replayable}
    middleware = type("Cache", (es.Middleware,), hooks)()
    model = ScriptedModel([call("fetch"), "Read."])
    agent = es.Agent("a", model=model, tools=[giving("Nothing.")], middleware=[middleware])
    run = await agent.run(journal, "Go")
    result = journal.runs.transcript(run.id)[2]
    assert (result.text, result.files) == ('{"scan": "[File 1: a.pdf (application/pdf)]"}', (PDF,))
    assert (await agent.replay(journal, run.id)).ok


async def test_a_file_is_refused_where_it_would_become_json(journal):
    class Answers(es.Middleware):
        def before_model(self, call):
            return es.Replace(PDF)

    run = await es.Agent("a", model=ScriptedModel([]), middleware=[Answers()]).run(journal, "Go")
    assert "cannot be replaced with an es.File" in run.error.message
    agent = es.Agent("a", model=ScriptedModel([call("fetch")]), tools=[giving("", approval=True)])
    run = await agent.run(journal, "Go")
    with pytest.raises(es.InvalidValue, match="this File"):
        journal.runs.answer(run.id, run.pending[0].id, es.Result([PDF]))
    journal.tasks.spawn("scan", {})
    with pytest.raises(es.InvalidValue, match="this File"):
        journal.tasks.complete(journal.tasks.claim("worker"), PDF)


async def test_an_image_may_be_given_as_bytes(journal):
    agent = es.Agent("a", model=ScriptedModel([lambda said: said[0].images[0].data]))
    run = await agent.run(journal, es.Prompt("What is it?", (es.Image("image/png", b"\x89PNG"),)))
    assert run.output == "iVBORw=="


async def test_a_data_url_goes_to_anthropic_as_its_bytes():
    picture = es.Image("image/png", url="data:image/png;base64,iVBORw==")
    prompt = es.Prompt("What are they?", (picture,), (es.File("application/pdf", url=INLINE),))
    *attached, _ = (await request_for("anthropic", [prompt]))["messages"][0]["content"]
    sources = [(one["source"]["type"], one["source"]["data"]) for one in attached]
    assert sources == [("base64", "iVBORw=="), ("base64", DATA)]
