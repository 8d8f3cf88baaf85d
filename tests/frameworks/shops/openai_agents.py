import asyncio
import json

import agents
from agents.run import ModelInputData
from openai import AsyncOpenAI

from eventstore.adapters.openai_agents import AgentsReplay, JournalRunner, JournalSession

from ..vendor import MODELS
from . import BaseShop


class Shop(BaseShop):
    def model(self):
        if self.wire == "anthropic":  # The SDK reaches Anthropic through LiteLLM.
            from agents.extensions.models.litellm_model import LitellmModel

            return LitellmModel(f"anthropic/{MODELS['anthropic']}", self.url, "none")
        kind = (
            agents.OpenAIChatCompletionsModel
            if self.wire == "chat"
            else agents.OpenAIResponsesModel
        )
        return kind(
            MODELS[self.wire], AsyncOpenAI(base_url=self.url, api_key="none", max_retries=0)
        )

    def agent(self):
        options = {"model": self.model(), "model_settings": agents.ModelSettings(top_p=0.5)}
        checker = agents.Agent("guard", instructions=self.guard_instructions, **options)
        researcher = agents.Agent("researcher", instructions=self.research_instructions, **options)

        @agents.input_guardrail(run_in_parallel=False)
        async def guard(context, agent, input):
            prompt = input if isinstance(input, str) else input[-1]["content"]
            checked = await agents.Runner.run(checker, self.redact(prompt))
            return agents.GuardrailFunctionOutput(None, checked.final_output != "Fine.")

        @agents.function_tool(
            description_override=self.refund_description, needs_approval=self.needs_approval
        )
        def refund(order: int) -> str:
            return self.do(f"refund {order}")

        @agents.function_tool
        def ship(order: int) -> str:
            """Send an order."""
            return self.do(f"ship {order}")

        tools = [researcher.as_tool("research", "Look into it."), refund, ship]
        return agents.Agent(
            "shop", instructions=self.instructions, tools=tools, input_guardrails=[guard], **options
        )

    def config(self):
        def redact(call):
            given = call.model_data
            items = [
                one | {"content": self.redact(one["content"])} if one.get("role") == "user" else one
                for one in given.input
            ]
            return ModelInputData(items, given.instructions)

        return agents.RunConfig(call_model_input_filter=redact, tracing_disabled=True)

    def ask(self, journal, prompt, **options):
        asyncio.run(self._invoke(journal, self.agent(), prompt, options))

    def resume(self, journal, run_id, reject=(), approve=(), **options):
        async def work():
            agent = self.agent()
            state = await agents.RunState.from_string(agent, (self.folder / "state").read_text())
            if not (reject or approve):
                await JournalRunner(journal).answered(run_id, state)
            for one in state.get_interruptions() if reject or approve else ():
                if json.loads(one.arguments)["order"] in reject:
                    state.reject(one, rejection_message="Not due.")
                else:
                    state.approve(one)
            await self._invoke(journal, agent, state, options)

        asyncio.run(work())

    def replays(self):
        return (AgentsReplay(self.agent(), run_config=self.config()),)

    async def _invoke(self, journal, agent, input, options):
        runner = JournalRunner(journal, **options)
        given = {"session": JournalSession("t", journal), "run_config": self.config()}
        if self.streams:
            async with runner.run_streamed(agent, input, **given) as result:
                [event async for event in result.stream_events()]
        else:
            result = await runner.run(agent, input, **given)
        if result.interruptions:
            (self.folder / "state").write_text(result.to_state().to_string())
