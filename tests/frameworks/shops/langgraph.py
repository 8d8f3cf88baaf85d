from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, PIIMiddleware, before_agent
from langchain_core.tools import tool
from langgraph.types import Command

from eventstore.adapters.langgraph import JournalCallbacks, JournalSaver, LangGraphReplay

from ..vendor import MODELS
from . import BaseShop


class Shop(BaseShop):
    def model(self):
        options = {"model": MODELS[self.wire], "api_key": "none", "max_retries": 0, "top_p": 0.5}
        if self.wire == "anthropic":
            from langchain_anthropic import ChatAnthropic

            return ChatAnthropic(base_url=self.url, max_tokens=2000, **options)
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(base_url=self.url, use_responses_api=self.wire == "responses", **options)

    def graph(self, saver=None):
        model = self.model()
        self.researcher = create_agent(
            model, system_prompt=self.research_instructions, name="researcher"
        )

        @tool
        def research(input: str) -> str:
            """Look into it."""
            return self.researcher.invoke({"messages": [("user", input)]})["messages"][-1].text

        @tool(description=self.refund_description)
        def refund(order: int) -> str:
            return self.do(f"refund {order}")

        @tool
        def ship(order: int) -> str:
            """Send an order."""
            return self.do(f"ship {order}")

        @before_agent
        def guard(state, runtime):
            model.invoke(
                [
                    ("system", self.guard_instructions),
                    ("user", self.redact(state["messages"][-1].text)),
                ]
            )

        middleware = [guard, *[PIIMiddleware("email")] * self.redacts]
        if self.needs_approval:
            middleware.append(HumanInTheLoopMiddleware({"refund": self.needs_approval}))
        tools, options = [research, refund, ship], {"name": "shop", "checkpointer": saver}
        return create_agent(
            model, tools, system_prompt=self.instructions, middleware=middleware, **options
        )

    def ask(self, journal, prompt, **options):
        self._invoke(journal, {"messages": [("user", prompt)]}, options)

    def resume(self, journal, run_id, reject=(), approve=(), **options):
        if reject or approve:
            decisions = [
                {"type": "reject", "message": "Not due."}
                if order in reject
                else {"type": "approve"}
                for order in (7, 8)
            ]
            input = Command(resume={"decisions": decisions})
        else:
            input = JournalCallbacks(journal).command(run_id)
        self._invoke(journal, input, options)

    def replays(self):
        return LangGraphReplay(self.graph()), LangGraphReplay(self.researcher)

    def _invoke(self, journal, input, options):
        config = {
            "configurable": {"thread_id": "t"},
            "callbacks": [JournalCallbacks(journal, **options)],
        }
        mode = "messages" if self.streams else "values"
        list(
            self.graph(JournalSaver(journal)).stream(
                input, config, stream_mode=mode, durability="sync"
            )
        )
