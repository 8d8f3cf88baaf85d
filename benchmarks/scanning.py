"""What the scan for credentials costs, for each form of text that has none.

uv run python -m benchmarks.scanning

It fails if a named form misses the target. Some fuzzed ones do, and those are only reported.
"""

import base64
import inspect
import json
import random
import re
import string
import sys
import time
import uuid
from pathlib import Path

import eventstore as es
from eventstore import events
from eventstore.scanner import scanning
from eventstore.secrets.keys import Keyring
from eventstore.secrets.redactor import Redactor

SIZE = 2**20
TARGET = 0.1
"""Seconds of CPU for a megabyte."""
DELTAS_PER_BATCH = 400
"""Characters. Deltas are scanned every 50 ms, so this is 2,000 tokens a second."""
chance = random.Random(0)
WORDS = sorted(
    {word for word in inspect.getsource(inspect).split() if re.fullmatch("[A-Z]?[a-z]+", word)}
)


PIECES = [
    *("password", "passwd", "pass", "pw", "token", "key", "api_key", "secret", "auth", "cookie"),
    *("salt", "bearer ", "mysql", " -p", " -u", "login", "docker login", "://", "@tcp(", "eyJ"),
    *("sk-", "grant ", "fied by ", "echo ", " is ", " for ", "name", "value", "A1", "x9Z", ": "),
    *"@=:\n \"'\\\0,()><a-_./{}[$\t;|",
    "a" * 20,
]
FUZZED, FUZZED_SIZE = 6000, 2**13


class Noted(es.Event, tag="bench.scanning"):
    value: object


def word():
    return chance.choice(WORDS)


def many(make, size=SIZE):
    items = []
    while size > 0:
        items.append(make())
        size -= len(str(items[-1]))
    return items


def text(make):
    return "".join(many(make))


def base64_of(data):
    return base64.b64encode(data).decode()


def an_id():
    return str(uuid.UUID(int=chance.getrandbits(128)))


def logprob():
    return {"token": word(), "logprob": -round(chance.random(), 3)}


def near_miss(unit):
    """Some words between the lines keep windows from being remembered."""
    return lambda: text(lambda: f"{unit * (2000 // len(unit))}\n{word()} {word()}\n")


FORMS = {
    "prose": lambda: text(lambda: f"{word()} "),
    "Chinese prose": lambda: text(lambda: chr(chance.randrange(0x4E00, 0x9FFF))),
    "a photo in base64": lambda: base64_of(chance.randbytes(SIZE * 3 // 4)),
    "JSON in base64": lambda: base64_of(json.dumps(many(lambda: {"id": word()})).encode()),
    "hex, in one line": lambda: chance.randbytes(SIZE // 2).hex(),
    "UUIDs": lambda: many(lambda: an_id()),
    'data with "token" keys': lambda: many(logprob),
    'JSON text with "token" keys': lambda: json.dumps(many(logprob)),
    'data with long "token" values': lambda: many(
        lambda: {"token": "_".join(chance.sample(WORDS, 3))}
    ),
    "data with page tokens": lambda: many(lambda: {"next_token": chance.randbytes(16).hex()}),
    'data with "key" and "value"': lambda: many(lambda: {"key": f"{word()}_id", "value": word()}),
    'data with "authorization"': lambda: many(lambda: {"id": word(), "authorization": "approved"}),
    "data with masked passwords": lambda: many(lambda: {"id": word(), "password": "********"}),
    "JSON text of masked passwords": lambda: text(lambda: f'"password":"{"*" * len(word()) * 2}",'),
    "messages about passwords": lambda: text(
        lambda: f'"{word()}.{word()}_password": "{word()} {word()} your password",\n'
    ),
    "code that reads passwords": lambda: text(lambda: f'password = request.form["{word()}"]\n'),
    "settings from variables": lambda: text(
        lambda: "{0}_API_KEY: ${{{0}_API_KEY}}\n".format(word().upper())
    ),
    "code that passes them on": lambda: text(lambda: f"{word()}(user=user, api_key=api_key)\n"),
    'data with UUIDs as "key"': lambda: many(lambda: {"key": an_id(), "size": 1}),
    'data with paths as "Key"': lambda: many(lambda: {"Key": f"logs/2027/{word()}/{word()}.gz"}),
    'CSV with a "key" column': lambda: text(
        lambda: "\nid,key,count\n" + "".join(f"{n},{word()}_{n},7\n" for n in range(500))
    ),
    'SQL with a "key" column': lambda: text(
        lambda: f"INSERT INTO settings (id, key, value) VALUES (1, '{word()}', '{word()}');\n"
    ),
    "logs with random ids": lambda: text(
        lambda: f"level=info request_id={base64_of(chance.randbytes(21))} key=user:{an_id()}\n"
    ),
    "random ids": lambda: many(lambda: base64_of(chance.randbytes(18))),
    "Python source": lambda: "".join(
        one.read_text("utf-8") for one in sorted(Path(inspect.__file__).parent.glob("[a-d]*.py"))
    ),
    "minified code": lambda: text(
        lambda: "function {0}(e,t){{return e.{1}?t.key=e.{0}:{{password:t.password}}}}".format(
            word(), chance.choice(string.ascii_letters)
        )
    ),
    "logs": lambda: text(
        lambda: (
            f"2027-01-02T10:{chance.randrange(60)}:00Z INFO auth user={word()} GET "
            f"https://shop.example:8443/{word()}?page=2 trace={chance.randbytes(16).hex()}\n"
        )
    ),
    **{
        f"{unit!r} repeated": near_miss(unit)
        for unit in (
            *("eyJ", "sk-", "a_", "p", "key", "\\", '"', "://a:", "-----BEGIN ", "mysql -u "),
            *("password ", "password: ", "password: null\n", "password=password,", "token="),
            *("api_key=${KEY} ", "secret: ***\n", "Bearer ", "<password>", "password is "),
        )
    },
}


def seconds_per_megabyte(work, size):
    def once():
        scanning._scanned.clear()
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(3)) * SIZE / size


def stream(whole):
    trickle = scanning.Trickle(scanning.CREDENTIALS)
    for at in range(0, len(whole), DELTAS_PER_BATCH):
        last = at + DELTAS_PER_BATCH >= len(whole)
        passed, before = trickle.take(whole[at : at + DELTAS_PER_BATCH], last)
        if passed:
            scanning.CREDENTIALS.spans(before + passed)


def rows():
    redactor = Redactor(keyring=Keyring(["k" * 32]))
    for name, make in FORMS.items():
        event = Noted(make())
        payload = events.encode(event)
        size = len(payload.data.encode())
        note = " (it is masked)" if redactor.prepare(event)[1].original else ""
        yield name + note, seconds_per_megabyte(lambda: redactor._screen(event, payload, ""), size)
    for name in ("prose", "JSON in base64", "Python source"):
        whole = FORMS[name]()
        yield f"{name}, streamed", seconds_per_megabyte(lambda: stream(whole), len(whole))
    for _ in range(10_000):
        redactor.add_secret(chance.randbytes(16).hex())
    payload = events.encode(event := Noted(FORMS["logs"]()))
    seconds = seconds_per_megabyte(lambda: redactor._screen(event, payload, ""), SIZE)
    yield "logs, with 10,000 registered values", seconds


def fuzzed():
    """A few credentials' names and marks of punctuation, over and over, with the time of each."""
    chance = random.Random(0)
    for _ in range(FUZZED):
        unit = "".join(chance.choices(PIECES, k=chance.randint(1, 4)))
        whole = unit * (FUZZED_SIZE // len(unit))
        if not scanning.credentials(whole):
            yield seconds_per_megabyte(lambda: scanning.credentials(whole), len(whole)), unit


if __name__ == "__main__":
    yardstick = seconds_per_megabyte(lambda: sum(n * n for n in range(10**6)), SIZE)
    print(f"This core sums a million squares in {yardstick * 1e3:.0f} ms.")
    slowest = 0
    for name, seconds in rows():
        print(f"{seconds * 1e3:6.0f} ms/MB  {name}", flush=True)
        slowest = max(slowest, seconds)
    times = sorted(fuzzed(), reverse=True)
    over = sum(seconds >= TARGET for seconds, _ in times)
    print(f"Of {len(times)} fuzzed texts, {over / len(times):.1%} miss the target. The slowest:")
    for seconds, unit in times[:5]:
        print(f"{seconds * 1e3:6.0f} ms/MB  {unit!r} repeated")
    sys.exit(slowest >= TARGET)
