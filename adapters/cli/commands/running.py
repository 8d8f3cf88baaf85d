"""`run` and `resume`: driving an agent or a graph in this process."""

import sys
from typing import Any

import anyio
import click

from eventstore.errors import InvalidValue, UsageError
from eventstore.harness.agents.agent import Agent
from eventstore.harness.running.options import RunOptions
from eventstore.harness.running.runnable import Runnable
from eventstore.journal import Journal
from eventstore.runs.state import Run, RunStatus
from eventstore.streams.feed import Follower, Reader

from ...notation import json_or_text, json_value
from ...providers import model_named
from .. import output
from ..loading import load
from ..options import Options, subcommand
from ..parameters import check_names, combined, label_option, pairs, resolve
from ..reporting import Reporter

# These would be taken for the provider's own keywords, and not be sent.
_NOT_SETTINGS = {
    *("name", "vendor", "base_url", "api_key", "client", "headers"),
    *("stream", "price", "timeout", "max_retries", "spec"),
}
agent_options = combined(
    click.option("--agent", metavar="MODULE:OBJECT", help="Your own es.Agent or es.Graph."),
    click.option("--model", metavar="VENDOR:NAME", help="A model alone, such as openai:gpt-4o."),
    click.option("--instructions", metavar="TEXT", help="With --model: what it is told first."),
    click.option(
        "--set",
        "settings",
        metavar="KEY=VALUE",
        multiple=True,
        callback=pairs,
        help="With --model: a setting, such as temperature=0 or max_output_tokens=500.",
    ),
    click.option("--base-url", metavar="URL", help="With --model: where its API is."),
    click.option("--no-stream", is_flag=True, help="With --model: ask for whole replies."),
)
"""Their values are the keywords of `named_agent`."""


def named_agent(
    agent: str | None,
    model: str | None,
    instructions: str | None,
    settings: dict[str, str],
    base_url: str | None,
    no_stream: bool,
) -> Runnable:
    if agent is not None:
        if model or instructions or settings or base_url or no_stream:
            raise UsageError(
                "An agent brings its own model and instructions. "
                "Give --agent alone, or --model with its options."
            )
        return load(agent, Runnable, "an es.Agent or an es.Graph")  # type: ignore[type-abstract]
    if model is None:
        raise UsageError(
            "Name the code to use: --agent module:object, or --model vendor:name for a model alone."
        )
    if taken := settings.keys() & _NOT_SETTINGS:
        raise UsageError(f"{min(taken)} is not a setting. Set it in code, and use --agent.")
    values = {key: json_or_text(text) for key, text in settings.items()}
    named = model_named(model, base_url=base_url, stream=not no_stream, **values)
    return Agent("prompt", model=named, instructions=instructions or "")


@subcommand(
    example="eventstore run 'Name three rivers.' --model openai:gpt-4o\n"
    "eventstore run 'Refund order 7.' --agent shop:agent --label order=7\n"
    "eventstore run '{\"n\": 0}' --agent counting:graph"
)
@click.argument("prompt")
@agent_options
@click.option("--id", "run_id", metavar="ID", help="The run's id. Default: a random one.")
@click.option("--thread", "thread_id", metavar="ID", help="The thread that it belongs to.")
@label_option()
@click.option("--budget", "budgets", metavar="NAME", multiple=True, help="May be repeated.")
def run(
    options: Options,
    prompt: str,
    run_id: str | None,
    thread_id: str | None,
    labels: dict[str, str],
    budgets: tuple[str, ...],
    **naming: Any,
) -> None:
    """Run an agent, a graph or a model on a prompt, and record it.

    A graph's PROMPT is JSON, and - reads it from stdin. The model's text goes to stdout as it
    arrives, and all else to stderr. The exit code is 1 unless the run completes.

    Ctrl-C cancels the run. A module is looked for in the current folder first, and the value of a
    --set is JSON, or else text.
    """
    check_names({"run id": run_id, "thread id": thread_id})
    check_names({f"label {key}": value for key, value in labels.items()})
    agent, reporter = named_agent(**naming), Reporter(options, naming["agent"])
    text = _text_of(prompt)
    try:
        input = text if isinstance(agent, Agent) else json_value(text)
    except click.BadParameter as error:
        raise click.BadParameter(f"A graph's PROMPT is JSON. {error.message}") from None
    given: RunOptions = {"run_id": run_id, "thread_id": thread_id, "labels": labels or None}
    reporter.conclude(
        anyio.run(_run, options, agent, input, given | {"budgets": budgets}, reporter)
    )


def _text_of(prompt: str) -> str:
    if prompt == "-":
        try:
            prompt = sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise InvalidValue("The prompt on stdin is not UTF-8. Save it as UTF-8.") from None
    if not prompt.strip():
        raise InvalidValue("The prompt is empty. Say what the agent should do.")
    return prompt


async def _run(
    options: Options, agent: Runnable, input: Any, given: RunOptions, reporter: Reporter
) -> Run:
    agent._stored_input(input)  # Find bad input and a missing API key before a file is made.
    await agent._check_setup()
    with options.open(create=True) as journal:
        async with agent.stream(journal, input, **given) as live:
            async for record in live:
                if record.run_id == live.run.id:
                    reporter.add(record)
        return journal.runs.get(live.run.id)


@subcommand(
    example="eventstore resume 3f9a --agent shop:agent\n"
    "eventstore resume 3f9a --agent shop:agent --takeover"
)
@click.argument("run_id", metavar="RUN")
@agent_options
@click.option("--takeover", is_flag=True, help="Do not wait for its owner's lease to end.")
def resume(options: Options, run_id: str, takeover: bool, **naming: Any) -> None:
    """Go on, in this process, with a run that is queued, answered or orphaned.

    It prints as `run` does. The exit code is 1 unless the run completes.
    """
    agent, reporter = named_agent(**naming), Reporter(options, naming["agent"])
    with options.open(acting=True) as journal:
        run = journal.runs.get(resolve(journal, "run", run_id))
        if run.status is RunStatus.RUNNING and not takeover:
            output.note(f"Waiting for {run.owner}, which has it. If that is dead, add --takeover.")
        anyio.run(_resume, journal, agent, run, takeover, reporter)
        reporter.conclude(journal.runs.get(run.id))


async def _resume(
    journal: Journal, agent: Runnable, run: Run, takeover: bool, reporter: Reporter
) -> None:
    async def report() -> None:
        while records := await follower.next_on_loop():
            for record in records:
                if record.version > run.version:
                    reporter.add(record)

    with Follower(Reader(journal.core, None, {"run_id": run.id})) as follower:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(report)
            await agent.resume(journal, run.id, takeover=takeover)
            follower.end()
