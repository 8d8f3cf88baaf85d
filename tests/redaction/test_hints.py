"""A rule runs only where its hint is found, so a hint that is too narrow would leak."""

import json
import random
import re
from itertools import pairwise

from eventstore.scanner import rules, scanning, unknown
from eventstore.scanner.flat import flatten
from eventstore.scanner.hints import Hints
from eventstore.scanner.syntax import Scanned
from eventstore.values.codec import dumps

from .samples import load

PIECES = [
    *" \t\n\r\"'\\:=,.-_/<>(é\x1b\f\v\0",
    "  ",
    "\\\n",
    " is ",
    " for bob ",
    "s",
    "A1",
    "x" * 20,
]


def mutated_values(count, seed):
    """Secrets as they are, and then with a few characters put in, taken out or changed."""
    chance = random.Random(seed)
    values = [one.value for name in ("tuning", "held_out") for one in load(f"{name}_secrets")]
    yield from values
    for value in chance.choices(values, k=count):
        text = value if isinstance(value, str) and chance.random() < 0.8 else json.dumps(value)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(["", *PIECES]) + text[at + chance.randrange(2) :]
        yield (words := re.findall(r"[\w.:/{}-]+", text, re.ASCII))
        yield dict(pairwise(words))
        yield chance.choice([text, text, text.upper(), text.split(" "), {text[:at]: text[at:]}])


def unhinted(values):
    for value in values:
        data = dumps({"value": value}).decode()
        for text in [flatten(data), *([value] if isinstance(value, str) else [])]:
            scanned = Scanned(text)
            hinted = {*scanning._HINTS.found_in(text)} & {*scanning._HINTS.found_in(data)}
            hinted = set() if rules.has_only_ids(data) else hinted
            for number, rule in enumerate(rules.RULES):
                if number not in hinted and any(rule.find(scanned)):
                    yield rule.hint[:60], text


def test_wherever_a_rule_finds_a_secret_its_hint_is_found_in_the_text_and_in_its_json():
    assert list(unhinted(mutated_values(2500, seed=1))) == []


def test_every_rule_runs_if_the_search_for_hints_fails(monkeypatch):
    hints = Hints(["a", "b", "c"])
    assert hints.found_in("b") == [1]
    monkeypatch.setattr("re2.Set.Match", lambda *_: None)
    assert hints.found_in("b") == [0, 1, 2]


def test_ids_with_no_name_before_them_are_searched_for_one_only_once(monkeypatch):
    searches, search = [], unknown._name
    monkeypatch.setattr(unknown, "_name", lambda *given: searches.append(1) or search(*given))
    assert scanning.credentials("sha256=q7Zp0LmXc93VbT1kRw5YhN2d\n" * 500 + "key.") == []
    assert len(searches) == 1
