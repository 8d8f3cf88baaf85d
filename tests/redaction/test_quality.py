"""The scan misses few secrets and changes few ordinary texts, however the text reaches it."""

import json
import random
import re
import string

import pytest

from eventstore.scanner import scanning
from eventstore.scanner.flat import EDGE, flatten
from eventstore.scanner.scanning import CREDENTIALS, WINDOW, Trickle, masked
from eventstore.secrets.hiding import SpanHider
from eventstore.values.codec import dumps

from .samples import is_changed, is_missed, load, stored

SETS = ["tuning", "held_out"]


@pytest.mark.parametrize("name", SETS)
def test_under_a_tenth_of_secrets_are_missed(name):
    samples = load(f"{name}_secrets")
    missed = [sample.line for sample in samples if is_missed(sample)]
    assert len(missed) < len(samples) / 10, missed


@pytest.mark.parametrize("name", SETS)
def test_under_a_twentieth_of_ordinary_texts_are_changed(name):
    samples = load(f"{name}_ordinary")
    changed = [sample.line for sample in samples if is_changed(sample)]
    assert len(changed) < len(samples) / 20, changed


def found_samples():
    return [one for name in SETS for one in load(f"{name}_secrets") if not is_missed(one)]


def test_what_is_found_alone_is_found_in_json_and_in_a_list():
    spellings = (json.dumps, lambda value: ["ls", {"out": value}, 1])
    samples = [
        one._replace(value=spell(one.value)) for one in found_samples() for spell in spellings
    ]
    assert [one.value for one in samples if is_missed(one)] == []


def test_what_is_found_whole_is_found_as_it_streams():
    leaked = []
    for sample in found_samples():
        text = sample.value if isinstance(sample.value, str) else json.dumps(sample.value)
        trickle, shown = Trickle(CREDENTIALS), ""
        for at in range(0, len(text), 4):
            piece, before = trickle.take(text[at : at + 4], last=at + 4 >= len(text))
            spans = [one for one in CREDENTIALS.spans(before + piece) if one.end > len(before)]
            moved = [
                one._replace(start=one.start - len(before), end=one.end - len(before))
                for one in spans
            ]
            shown += scanning.replaced(piece, moved)
        # A long token's prefix goes out before it can be told from a word.
        ends = [secret[-20:] for secret in sample.secrets]
        if is_missed(sample._replace(secrets=ends), shown):
            leaked.append(shown)
    name_comes_last = re.compile("data.*kind", re.DOTALL)
    leaked = [one for one in leaked if not name_comes_last.search(one)]
    assert not leaked, "\n".join(leaked)


@pytest.mark.parametrize(
    "form", [lambda one: {"password": one}, "DB_PASS={}".format, "password: {}\n".format]
)
def test_generated_passwords_are_not_taken_for_words_or_code(form):
    chance = random.Random(5)
    alphabet = string.ascii_letters + string.digits + "!@#$%^&*-_"
    passwords = ["".join(chance.choices(alphabet, k=chance.randint(12, 24))) for _ in range(300)]
    assert len([one for one in passwords if one[2:8] in str(stored(form(one)))]) <= 3


def test_flattened_data_has_each_string_as_it_is():
    chance = random.Random(11)
    pieces = [
        '"',
        "\\",
        "u0000",
        "\0",
        "\1",
        "\2",
        "\3",
        "\n",
        "ud83d",
        "\ud83d",
        "\ude00",
        "世",
        "a",
    ]
    for _ in range(2000):
        strings = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(3)]
        flat = flatten(dumps(strings).decode())
        assert flat.split(EDGE)[1::2] == [one.replace("\0", "\n") for one in strings]


def test_editing_json_hides_what_a_walk_through_it_does(monkeypatch):
    chance, scanner = random.Random(3), scanning.Scanner()
    scanner.values.add('open "sesame"')
    pieces = ['"', "\\", "\0", "\1", "世", ":", " pwd=hunter2 ", "password", 'open "sesame"']

    def value(depth):
        text = "".join(chance.choices(pieces, k=chance.randrange(4)))
        if not depth:
            return chance.choice([text, text, 97531864, None])
        return chance.choice([{text: value(depth - 1)}, [value(depth - 1), value(0)]])

    values, hider = [value(2) for _ in range(1000)], SpanHider(scanner, {"secrets"}, "mask")
    edited = list(map(hider.anywhere, values))
    monkeypatch.setattr(SpanHider, "_edited", lambda *_: None)
    assert list(map(hider.anywhere, values)) == edited != values


def test_a_secret_is_hidden_in_its_own_string_whatever_comes_before_it():
    before = {1: b"\xff", "1": [None, 2.5, True, ""], "": {"\0": '"'}}

    hidden = SpanHider(CREDENTIALS, {"secrets"}, "mask").anywhere([before, "pwd=hunter2", "kept"])
    assert hidden == [before, "pwd=[redacted:password]", "kept"]


@pytest.mark.parametrize("offset", [-30, -12, -1, 0, 5])
@pytest.mark.parametrize("length", [12, 5000, 3 * WINDOW])
def test_a_secret_across_windows_is_hidden_whole(offset, length):
    filler, secret = "." * (WINDOW + offset), "a1" * (length // 2)
    for form, name in [(' password="{}" ', "password"), (" ghp_0123456789{} ", "token")]:
        shown = masked(filler + form.format(secret) + filler).strip(". ")
        assert shown.removeprefix("password=").strip('"') == f"[redacted:{name}]"


def test_a_long_tail_that_is_held_back_is_not_scanned_for_each_delta(monkeypatch):
    scanned, scan = [], scanning._scan
    monkeypatch.setattr(scanning, "_scan", lambda text: scanned.append(len(text)) or scan(text))
    trickle = Trickle(CREDENTIALS)
    assert {trickle.take(piece)[0] for piece in ["eyJ", *["abcdefghij"] * 5000]} == {""}
    assert sum(scanned) < 5 * 50_000
    assert len(trickle.take("", last=True)[0]) == 50_003


@pytest.mark.parametrize("name", ["STATUSPAGE_TOKEN", "exchange_token", "asyncToken"])
def test_a_name_is_not_taken_for_a_page_tokens_by_the_end_of_a_word(name):
    value = "q7Zp0LmXc93VbT1kRw5YhN2d"
    assert value not in str(stored({name: value})) + stored(f"{name}={value}")
    assert stored(page := {"next_page_token": value, "nextPageToken": value}) == page
