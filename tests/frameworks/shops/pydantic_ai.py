import asyncio
from dataclasses import replace

import pydantic_ai as ai
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.conversation import Conversation

import eventstore as es
from eventstore.adapters.pydantic_ai import (
    JournalCapability,
    JournalConversationStore,
    PydanticAIReplay,
)

from ..vendor import MODELS
from . import BaseShop


class Shop(BaseShop):
    def model(self):
        options = {"base_url": self.url, "api_key": "none", "max_retries": 0}
        if self.wire == "anthropic":
            from anthropic import AsyncAnthropic
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            provider = AnthropicProvider(anthropic_client=AsyncAnthropic(**options))
            return AnthropicModel(MODELS["anthropic"], provider=provider)
        from openai import AsyncOpenAI
        from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
        from pydantic_ai.providers.openai import OpenAIProvider

        kind = OpenAIChatModel if self.wire == "chat" else OpenAIResponsesModel
        provider = OpenAIProvider(openai_client=AsyncOpenAI(**options))
        return kind(MODELS[self.wire], provider=provider, settings={"top_p": 0.5})

    def agent(self, *recorder):
        shop, model = self, self.model()
        checker = ai.Agent(
            model, name="guard", instructions=self.guard_instructions, capabilities=recorder
        )
        self.researcher = ai.Agent(
            model, name="researcher", instructions=self.research_instructions, capabilities=recorder
        )

        def redacted(part):
            return (
                replace(part, content=shop.redact(part.content))
                if isinstance(part, ai.UserPromptPart)
                else part
            )

        class Middleware(AbstractCapability):
            async def before_model_request(self, ctx, request_context):
                if ctx.prompt and ctx.run_step == 1:
                    await checker.run(shop.redact(ctx.prompt))
                return request_context

            async def prepare_model_request(self, ctx, request_context):
                messages = [
                    replace(one, parts=list(map(redacted, one.parts)))
                    for one in request_context.messages
                ]
                return replace(request_context, messages=messages)

        agent = ai.Agent(
            model,
            name="shop",
            instructions=self.instructions,
            output_type=[str, ai.DeferredToolRequests],
            capabilities=[Middleware(), *recorder],
        )

        @agent.tool_plain
        async def research(input: str) -> str:
            """Look into it."""
            return (await self.researcher.run(input)).output

        @agent.tool_plain(
            description=self.refund_description, requires_approval=self.needs_approval
        )
        def refund(order: int) -> str:
            return self.do(f"refund {order}")

        @agent.tool_plain
        def ship(order: int) -> str:
            """Send an order."""
            return self.do(f"ship {order}")

        return agent

    def ask(self, journal, prompt, **options):
        asyncio.run(self._invoke(journal, prompt, lambda _: None, options))

    def resume(self, journal, run_id, reject=(), approve=(), **options):
        def theirs(conversation):
            calls = conversation.deferred_tool_requests.approvals
            return ai.DeferredToolResults(
                approvals={
                    one.tool_call_id: ai.ToolDenied("Not due.")
                    if one.args_as_dict()["order"] in reject
                    else True
                    for one in calls
                }
            )

        ours = None if reject or approve else JournalCapability(journal).results_sync(run_id)
        asyncio.run(self._invoke(journal, None, (lambda _: ours) if ours else theirs, options))

    def replays(self):
        return PydanticAIReplay(
            self.agent(JournalCapability(es.connect(":memory:")))
        ), PydanticAIReplay(self.researcher)

    async def _invoke(self, journal, prompt, results, options):
        async def read(ctx, events):
            [event async for event in events]

        store = JournalConversationStore(journal)
        conversation = await store.load("t") or Conversation(conversation_id="t")
        result = await self.agent(JournalCapability(journal, **options)).run(
            prompt,
            conversation=conversation,
            deferred_tool_results=results(conversation),
            event_stream_handler=read if self.streams else None,
        )
        await store.save(result)
