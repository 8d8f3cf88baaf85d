"""Tests import the frameworks inside themselves, for that takes seconds."""

import importlib
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.tampering import unguarded

CANARY = "sk-proj-canary0123456789abcdefghijKLMN"
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    monkeypatch.setenv("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    monkeypatch.setenv("PYDANTIC_AI_NO_BANNER", "1")
    for name in ("LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")


@pytest.fixture
def load_example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    return lambda framework: importlib.import_module(f"{framework}_refunds")


@pytest.fixture(params=["langgraph", "openai_agents", "pydantic_ai"])
def example(request, load_example):
    return load_example(request.param)


def stored(url):
    """SQLite's files, or all of Postgres's rows."""
    if url.startswith("sqlite"):
        path = Path(url.removeprefix("sqlite:///"))
        return "".join(f.read_bytes().decode("latin-1") for f in path.parent.glob(f"{path.name}*"))
    with psycopg.connect(url) as connection:
        tables = ("eventstore_events", "eventstore_heads")
        return str([connection.execute(f"SELECT t::text FROM {t} t").fetchall() for t in tables])


def edit(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        assert unguarded(connection).execute(statement).rowcount


def types(journal, run):
    return [record.type for record in journal.runs.history(run.id)]
