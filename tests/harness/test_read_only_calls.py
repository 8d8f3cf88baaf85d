"""Hooks decide by their outcomes, which are recorded, and not by changing what they are shown."""

import copy

import pytest
from msgspec.structs import replace

import eventstore as es
from eventstore.harness.testing import ScriptedModel


@pytest.mark.parametrize(
    "change",
    [
        lambda call: call.messages.append(es.Prompt("Unrecorded.")),
        lambda call: call.messages.__setitem__(0, es.Prompt("Unrecorded.")),
        lambda call: call.messages.clear(),
        lambda call: setattr(call, "messages", [es.Prompt("Unrecorded.")]),
        lambda call: setattr(call, "setup", replace(call.setup, instructions="Unrecorded.")),
    ],
)
def test_a_hook_cannot_send_what_the_record_lacks(change):
    class Changing(es.Middleware):
        def before_model(self, call):
            change(call)

    agent = es.Agent("a", model=ScriptedModel(["Hello."]), middleware=[Changing()])
    run = agent.run_sync(es.connect(":memory:"), "Hi")
    assert "A hook cannot change the" in run.error.message and run.model_calls == 0


def test_a_context_hook_can_change_only_a_copy_of_the_messages():
    def run_with(hook):
        agent = es.Agent("a", model=ScriptedModel([lambda said: said[0].text]), context=hook)
        return agent.run_sync(es.connect(":memory:"), "Hi")

    assert "cannot change" in run_with(lambda messages: messages.clear()).error.message
    assert run_with(lambda messages: copy.deepcopy(messages).clear()).output == "Hi"
