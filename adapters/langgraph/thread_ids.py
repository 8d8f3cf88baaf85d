"""Telling callbacks of the thread 0.

LangGraph copies a thread's id to the metadata that callbacks see, unless the id is falsy. The runs
of that thread would be recorded with none, and erasing it would miss them.
"""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.pregel import main


def tell_of_zero() -> None:
    """Have every graph put that id in its metadata, as it does any other."""
    merge = vars(main)["ensure_config"]

    def ensure_config(*configs: Any) -> RunnableConfig:
        config: RunnableConfig = merge(*configs)
        if (id := config["configurable"].get("thread_id")) == 0:
            config["metadata"] = {"thread_id": id, **config["metadata"]}
        return config

    vars(main)["ensure_config"] = ensure_config
