"""A message reads as much of its thread as the model sees, and sees what a full read gives."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from unittest import mock

import pytest
from msgspec.structs import replace

import eventstore as es
from eventstore.harness.testing import call
from eventstore.runs import conversations
from eventstore.runs.transcript import Transcript

from ..marks import exhaustive_except
from .helpers import assert_sound, counted, scripted
from .test_threads import BAD, GOOD, prompts, say


class Meter:
    """A store that counts its queries, and the rows and heads that they give."""

    def __init__(self, store):
        self.store, self.queries, self.rows = store, 0, 0

    def __getattr__(self, name):
        return getattr(self.store, name)

    async def read(self, query):
        return self._count(await self.store.read(query))

    async def find(self, query):
        return self._count(await self.store.find(query))

    def _count(self, found):
        self.queries, self.rows = self.queries + 1, self.rows + len(found)
        return found


def cost(agent, journal):
    """The queries and the rows of one more message."""
    metered = copy.copy(journal)
    metered.core = replace(journal.core, store=(meter := Meter(journal.core.store)))
    assert agent.run_sync(metered, "More.", thread_id="t").status == "completed"
    return meter.queries, meter.rows


def summarise(messages):
    return es.Trim(3, f"<{prompts(messages[:-3])[-30:]}>") if len(messages) > 4 else None


def test_a_message_reads_no_more_of_a_long_trimmed_thread_than_of_a_short_one(url):
    agent = scripted(["Noted."], context=summarise)
    with es.connect(url) as journal:
        costs = [cost(agent, journal) for _ in range(40)]
    assert {*costs[6:]} == {costs[6]} and costs[6][0] == 3
    with es.connect(url) as journal:
        queries, rows = cost(agent, journal)
    assert queries == 4 and rows < 20 * 10


def test_a_thread_that_is_not_trimmed_takes_as_many_queries_however_long(sqlite_url):
    agent = scripted([lambda messages: str(len(messages))])
    with es.connect(sqlite_url) as journal:
        assert {cost(agent, journal)[0] for _ in range(90)} == {1, 3}
    with es.connect(sqlite_url) as journal:
        assert cost(agent, journal)[0] <= 9
        assert agent.run_sync(journal, "?", thread_id="t").output == "183"


def test_a_process_reads_the_events_of_each_earlier_run_once(sqlite_url):
    agent = scripted([prompts])
    with es.connect(sqlite_url) as journal, es.connect(sqlite_url) as other:
        say(agent, journal, *"ab")
        rows = [cost(agent, journal)[1] for _ in range(12)]
        assert rows[-1] - rows[-2] == 1  # One more head.
        other.erase(run_id="r-a")
        with pytest.raises(es.ContentDropped, match="r-a"):
            say(agent, journal, "c")


@pytest.mark.parametrize("begin", ["run_sync", "start_sync"])
def test_erasing_a_run_that_was_summarised_long_ago_stops_the_summary(sqlite_url, begin):
    def keep_the_first(messages):
        return es.Trim(1, messages[0].text) if len(messages) > 2 else None

    agent = scripted([prompts], context=keep_the_first)
    with es.connect(sqlite_url) as journal, es.connect(sqlite_url) as other:
        assert say(agent, journal, *"abcdefgh")[-1].output == "a | h"
        short = cost(agent, journal)
        other.erase(run_id="r-a")
        if begin == "start_sync":
            queued = agent.start_sync(journal, "i", thread_id="t")
            es.Worker(journal, [agent]).serve_sync(until_idle=True)
            assert journal.runs.get(queued.id).error.kind == "unreadable"
        with pytest.raises(es.ContentDropped, match=r"exclude\('t', 'r-a'\)"):
            getattr(agent, begin)(journal, "i", thread_id="t")
        other.threads.exclude("t", "r-a")
        assert say(agent, journal, *"jkl")[-1].output == "b | l"
        assert cost(agent, journal) == short and journal.verify().ok


def test_runs_that_never_read_an_erased_one_can_still_be_audited(journal):
    agent = scripted([prompts], context=lambda seen: es.Trim(1, "Old.") if len(seen) > 4 else None)
    say(agent, journal, *"ab")
    cut = datetime.now(UTC)
    say(agent, journal, *"cdefgh")
    sent = journal.runs.request("r-h")
    journal.erase(before=cut)
    say(agent, journal, *"ijk")

    assert journal.runs.request("r-h") == sent
    summary = agent.replay_all_sync(journal, since=cut)
    [unreadable] = summary.errors
    assert (summary.passed, summary.groups, unreadable.run_ids) == (8, [], ["r-c"])
    assert "cannot be replayed" in unreadable.error and "exclude" not in unreadable.error
    with pytest.raises(es.ContentDropped, match="r-b"):
        journal.runs.request("r-c")


def test_a_registered_value_stays_hidden_after_it_is_trimmed_away(memory):
    @es.tool(read_only=True, sensitive=["word"])
    def log_in(word: str) -> str:
        return "Welcome."

    scripted([call("log_in", word="quetzal-street"), "Done."], [log_in]).run_sync(
        memory, "Log in.", thread_id="t"
    )
    say(scripted(["Noted."], context=lambda messages: es.Trim(1)), memory, *"abc")
    [run] = say(scripted(["It was quetzal-street."]), memory, "d")
    assert "quetzal" not in memory.runs.get(run.id).output


@pytest.mark.parametrize("meanwhile", ["message", "exclusion", "erasure"])
def test_what_happens_between_the_read_and_the_start_is_seen(memory, meanwhile, monkeypatch):
    agent, read = scripted([prompts], context=summarise), conversations.read
    act = {
        "message": lambda: say(agent, memory, "x"),
        "exclusion": lambda: memory.threads.exclude("t", "r-a"),
        "erasure": lambda: memory.erase(run_id="r-a"),
    }[meanwhile]

    async def overtaken(*arguments):
        monkeypatch.undo()
        found = await read(*arguments)
        with ThreadPoolExecutor() as pool:
            pool.submit(act).result()
        return found

    say(agent, memory, *"abcd")
    monkeypatch.setattr(conversations, "read", overtaken)
    [run] = say(agent, memory, "e")
    if meanwhile == "erasure":  # That run had its context already. The next must not go on from it.
        with pytest.raises(es.ContentDropped, match="'r-a'"):
            say(agent, memory, "f")
    else:
        assert run.output.endswith("x | e") if meanwhile == "message" else "a" not in run.output


@pytest.mark.parametrize("seed", exhaustive_except(range(6), range(60)))
def test_the_model_sees_what_it_would_if_the_whole_thread_were_read(seed):
    def play():
        dice, seen, store = random.Random(seed), [], es.MemoryStore()
        journals = [es.connect(store).scoped(tenant=one) for one in ("a", "a", "b")]

        def trim(messages):
            if dice.random() < 0.4:
                return es.Trim(dice.randint(1, 7), dice.choice([None, f"Summary {len(seen)}"]))
            return None

        def reply(messages):
            seen.append([(type(one), one.text, getattr(one, "images", ())) for one in messages])
            if any(BAD in getattr(one, "images", ()) for one in messages) or dice.random() < 0.1:
                return es.ModelError("Bad.", status=400)
            return call("refund", order=len(seen)) if dice.random() < 0.4 else f"Reply {len(seen)}"

        trim.replayable = False
        agent = scripted([reply] * 30, [counted(idempotent=True)[0]], context=trim)
        for number in range(45):
            journal, roll = dice.choices(journals, [4, 4, 1])[0], dice.random()
            ids = [run.id for run in journal.threads.runs("t")]
            prompt = es.Prompt(f"Say {number}", dice.choices([(), (GOOD,), (BAD,)], [8, 1, 1])[0])
            if roll < 0.08 and ids:
                journal.threads.exclude("t", id := dice.choice(ids))
                if roll < 0.04:
                    journal.erase(run_id=id)
            elif roll < 0.16 and ids:
                with suppress(es.ContentDropped):
                    agent.run_sync(journal, prompt, follows=dice.choice(ids))
            elif roll < 0.3:
                run = agent.start_sync(journal, prompt, thread_id="t", run_id=f"r{number}")
                agent.resume_sync(journal, run.id)
            else:
                agent.run_sync(journal, prompt, thread_id="t", run_id=f"r{number}")
        assert_sound(agent, journals[0], say(agent, journals[0], "last")[0].id)
        return seen

    seen = play()
    with mock.patch.object(Transcript, "cut", return_value=None):
        assert seen == play()
