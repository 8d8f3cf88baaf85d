"""What the scanner finds, what it leaves, and that no way of splitting a text gets past it."""

import json
import random
from typing import Any

import pytest

from eventstore.events import Event
from eventstore.scanner import named, personal
from eventstore.scanner.scanning import CREDENTIALS, Scanner, Trickle, masked
from eventstore.secrets.hiding import SpanHider
from eventstore.secrets.keys import Keyring
from eventstore.secrets.redactor import Redactor
from eventstore.values.codec import dumps

# The part that must go is between the bars. Nothing here is a real credential.
CANARY = "Q7canary9Z"
SECRETS = [
    template.replace("*", CANARY)
    for template in [
        "key |sk-proj-*-*_*|.",
        "|sk-ant-api03-**|",
        "|sk-**|",
        "line\\n|sk-**|",
        "x%3D|sk_live_**|",
        "|ghp_***| |github_pat_**_*| |glpat-**| |xoxb-1-2-**|",
        "|gsk_***| |xai-***| |hf_***| |AIza***|",
        "id=|AKIAQ7CANARY9ZQ7CANA|",
        "|eyJhbGci*.*e30.**|",
        "postgresql://app:|*|@db/shop and redis://:|p@*|@cache",
        "Authorization: Bearer |**|",
        "curl -H 'authorization: Basic |*==|'",
        "PGPASSWORD=|*| psql",
        '{"password": "|two words *|", "user": "ann"}',
        '{\\"api_key\\": \\"|*|\\"}',
        "client_secret: |*|",
        "aws_secret_access_key = |*/+*|",
        "https://host/hook?access_token=|**|&page=2",
        "my password is |*!| ok",
        "-----BEGIN RSA PRIVATE KEY-----|\n*\n*\n|-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----|\n* cut off|",
        "\x1b[32m|sk-proj-**|",
        "caf\\u00e9|sk-proj-**|",
        "https://api.telegram.org/bot123456789:|AA***|/getMe",
        "postgres://app:|a/*|@db/x",
        "postgres:\\/\\/app:|*|@db",
        "https://|***|@github.com/x.git",
        "https://a.blob.core.windows.net/c?sv=2020&sig=|***%3D|&sp=r",
        "Cookie: sid=|*; theme=dark|\nHost: x",
        "Authorization: ApiKey |**|",
        "Server=db;Pwd=|*|;User Id=sa",
        "DB_PASS=|ab&*,1| ./run",
        "password\t= |*|",
        'api_key                = "|*|"',
        "os.environ['API_KEY'] = '|*|'",
        "password: str = b'|*|'",
        '{"password": "|a\\"*|", "user": "ann"}',
        '{\\"password\\": \\"|a\\\\\\"*|\\", \\"user\\": \\"ann\\"}',
        '{"password": {"old": "|*|", "new": "|a*|", "by": "ann"}}',
        "{'api_key': {'from': None, 'to': '|*|'}, 'to': 'ann'}",
        '{"password": {"by": "ann", "old": "[hidden]", "at": 5, "new": "|*|"}, "to": "ann"}',
        '{"field": "password", "old": null, "new": "|*|"}',
        '{"password": [{"from": "|*|", "to": "|a*|"}]}',
        "the homepage_token is here: |Bq1UStJwtv8pZBh8TUm4Ww7r73QJXLfK|",
        "cache_dir/MY_CONN='|Bq1UStJwtv8pZBh8TUm4Ww7r73QJXLfK|'",
        '{"password": [null, "|*|"]}',
        '[["X-Api-Key", "|***|"], ["password", "|*|"]]',
        '{"name": "DB_PASSWORD", "value": "|*|"}',
        "<password>|*|</password>",
        "mysql --password |*| --api-key |***| --host db",
        "curl -u ann:|*| https://x",
        "my api key is |***| ok",
        'my password is "|two words *|"',
        "mysql -p|*| shop",
        "/usr/bin/mysqldump shop -h db -P3306 -u root -p'|two words *|' > shop.sql",
        "mariadb \\\n  -u root \\\n  -p|*|",
        '{"command": "mysql -u \\"root\\" -p\\"|*|\\"\\nls -par"}',
        "sshpass -p |*| ssh -p 2222 host",
        "docker login registry.example.com -u ann -p |*| && docker run -p 80:80 x",
        "az login -p '|*|' -u ann",
        "mongosh --host db -u ann -p |*|",
        "redis-cli -h cache -p 6379 -a |*| ping",
        "sqlcmd -S db -U sa -P |*|",
        "password:\n  |*|\nuser: ann",
        "Enter password: \r\n|*|\r\nWelcome",
        "[sudo] password for ann:\n|*|",
        "the password for ann: |*| ok",
        "My password is:\n\n|*|",
        '{"file": "password:\\n  |*|\\nuser: ann"}',
        'password:\n  "|two words *|"\n',
        "api_key:\n  |*|  # the live one",
        "token:\n  |**|",
        'password = """|*|"""',
        "api_keys:\n  - |**|\n",
        "next=login%3Fpassword%3D|*|%26a",
        "db:5432:shop:app:|*|",
        "user,password,role\nann,|*|,admin\nbob,|*|,guest\n",
        "INSERT INTO u (id, password) VALUES (1, '|*|'), (2, '|*|');",
        "user,password,api_key\nann,|*|,|**|\n",
        "fastcgi_param APP_SECRET |7*|;",
        "mosquitto_pub -u dev -P |*| -t a",
    ]
]
PERSONAL = [
    "mail |ann.lee+x@example.co.uk|, please",
    "call |+44 20 7946 0958| or |(415) 555-0132|",
    "card |4111 1111 1111 1111|, or |378282246310005|",
    "pay |DE89 3704 0044 0532 0130 00|, or |GB82WEST12345698765432|",
]
ORDINARY = [
    "task-management-and-risk-assessment-framework",
    "The password is required. Keep it secret: yes. The bearer responsibilities are many.",
    '{"input_tokens": 12, "token": "ETH", "password": {"type": "string"}, "key": "order-7"}',
    "https://example.com:8080/users/@ann and mailto:ann",
    "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d e3b0c44298fc1c149afbf4c8996fb92427ae41e4",
    "order 4111 1111 1111 1112 on 2027-01-02 at 1798879679000000",
    "[redacted:api_key]",
    "api_key = os.environ['KEY']; password = request.form.get('x')",
    "password: ${DB_PASSWORD} or password: ********",
    '{"password": "", "user": "ann", "required": ["password", "user_name"]}',
    "http://localhost:3000?to=ann@host PWD=/home/ann docker run -u 1000:1000",
    "pat_Xq7vT2mZp9Lw4Rk8Bn3Yc6Hd",
    "private-chat:Xq7vT2mZp9Lw4Rk8Bn3Yc6Hd",
    "the public key is Xq7vT2mZp9Lw4Rk8Bn3Yc6Hd",
    "Reset your password: click the link below.",
    "def login(user, password,\n          port=2, timeout=30):",
    "next_page_token: abcdefghijklmnop1234",
    "mysql -u root -p shop; mysql -u root -p$PASSWORD -P3306; mysql -u root && mkdir -pv x",
    "docker run --name mysql -p3306:3306 x\nfind /var/lib/mysql -print -path x",
    "sshpass -e ssh -p 2222 host; docker login -u ann --password-stdin; redis-cli -p 6379",
    "docker run --name mongo -p 27017:27017 mongo; docker run --name mongo -p 27017 mongo",
    "password:\n  type: string\nsecret:\n  secretName: tls\npassword:\nusername:\n",
    'password:\n  "type": "string"',
    "if password:\n    options['login'] = True",
    "if not password:\n    return\nif password:\n    log_in(user)\nif token:\n    continue",
    "Password:\nLast login: Monday\nPassword:\n********\nHere is the secret:\nPatience.",
]
EVERYTHING = Scanner(personal.RULES)
EVERYTHING.values.add('open sesame "now"')


def found(scanner, text):
    return [text[span.start : span.end] for span in scanner.spans(text)]


@pytest.mark.parametrize("sample", SECRETS)
def test_credentials_are_found_exactly(sample):
    text = sample.replace("|", "")
    assert found(CREDENTIALS, text) == sample.split("|")[1::2]
    assert CREDENTIALS.suspects(json.dumps({"text": text}))


@pytest.mark.parametrize("sample", PERSONAL)
def test_personal_data_is_found_only_when_asked(sample):
    text = sample.replace("|", "")
    assert (found(EVERYTHING, text), masked(text)) == (sample.split("|")[1::2], text)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert found(EVERYTHING, text) == []


def stored(event):
    return Redactor(keyring=Keyring(["k" * 32])).prepare(event)[0]


class Data(Event, tag="test.scanning.data"):
    value: Any


class Raw(Event, tag="test.scanning.raw"):
    value: bytes


@pytest.mark.parametrize(
    "value",
    [
        [["Accept", "text/html"], ["X-Api-Key", CANARY * 3]],
        [["password", CANARY]],
        {"env": [{"name": "DB_PASSWORD", "value": CANARY}]},
        {"value": CANARY, "name": "API_KEY"},
        {"Authorization": [f"Basic {CANARY}"]},
        {"secret": {"value": CANARY}},
        {"user": "ann", "pass": CANARY},
        {"password": 97531864},
        {"SecretString": CANARY},
        ["mysql", "shop", "-u", "root", f"-ptwo words {CANARY}"],
        ["sshpass", "-p", CANARY, "ssh", "host"],
        f"mysql shop -p{CANARY}",
        f"docker login registry.example -p {CANARY} -u ann",
        {"argv": ["redis-cli", "-n", "2", "-a", CANARY]},
        ["curl", "-u", f"ann:{CANARY}"],
        f"password: |\n  two words {CANARY}\nuser: ann",
        json.dumps({"file": f"db:\n  secret: >-\n    one\n    {CANARY}\n  user: ann"}),
        f"**Password:** `{CANARY}`",
        json.dumps({"out": f"password:\t{CANARY}"}),
    ],
)
def test_credentials_in_data(value):
    shown = repr(stored(Data(value)))
    assert "[redacted:" in shown and CANARY not in shown and "97531864" not in shown


def test_ordinary_data_is_left_alone():
    event = Data({"required": ["password", "email"], "password": {"type": "string"}, "pass": 12})
    assert stored(event) == event
    event = Data([["ssh", "-p", "2222", "host"], ["mysql", "-p", "shop"], ["ls", "-a", 1]])
    assert stored(event) == event


def test_a_block_of_yaml_is_hidden_to_its_end():
    text = "db:\n  password: |\n    one\n    two\n  user: ann"
    assert masked(text) == "db:\n  password: |\n    [redacted:secret]\n  user: ann"


def test_a_column_of_markdown_is_hidden():
    table = "| user | password |\n|---|---|\n| ann | {0} |\n| bob | unset |\n| cy | {0} |\n"
    text, hidden = table.format(CANARY), table.format("[redacted:secret]")
    assert masked(text) == "".join(trickled(CREDENTIALS, text)) == hidden


@pytest.mark.parametrize("value", ["null", "***", "see below", "not your password"])
def test_what_an_adapter_marks_is_hidden_whatever_it_looks_like(value):
    assert stored(Data({"$secret": value})).value == {"$secret": "[redacted:secret]"}
    assert stored(Data({"secret": value})).value == {"secret": value}


@pytest.mark.parametrize(
    "line",
    [
        '"password":"********",',
        '"reset_password": "Reset your password",',
        "api_key: '${API_KEY}'",
        'password = request.form["password"]',
        "connect(user=user, api_key=api_key)",
        '{"key": "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d"}',
    ],
)
def test_common_values_that_are_no_secrets_are_passed_over_early(line, monkeypatch):
    monkeypatch.delattr(named, "_Setting")
    assert CREDENTIALS.spans(f"{line}\n" * 3) == []


def test_nested_names_are_walked_once():
    value = CANARY
    for _ in range(50):  # Were each level walked twice, this would never end.
        value = {"name": "secret", "value": value}
    assert CANARY not in repr(stored(Data({"password": value})))


def test_a_credential_in_a_few_bytes():
    assert stored(Raw(b"pwd=abc12")) == Raw(b"pwd=[redacted:password]")


def trickled(scanner, pieces):
    trickle, hider = Trickle(scanner), SpanHider(scanner, {"secrets", "personal_data"}, "mask")
    taken = [trickle.take(piece) for piece in pieces] + [trickle.take("", last=True)]
    assert "".join(text for text, _ in taken) == "".join(pieces)
    return [hider.text(text, before) for text, before in taken]


@pytest.mark.parametrize("size", [1, 2, 5, 12])
@pytest.mark.parametrize("sample", [*SECRETS, *PERSONAL, 'say |open sesame "now"| twice'])
def test_no_split_lets_a_secret_out(sample, size):
    text = sample.replace("|", "")
    scanner = CREDENTIALS if sample in SECRETS else EVERYTHING
    shown = "".join(trickled(scanner, [text[at : at + size] for at in range(0, len(text), size)]))
    for secret in sample.split("|")[1::2]:
        assert secret[-6:] not in shown
    assert "canary" not in shown.lower()


@pytest.mark.parametrize("size", [1, 7, 30])
def test_a_value_that_streams_before_its_name_is_held_back(size):
    text = 'Set {"value": "Zx81kQ0pLm3Vb7Tt", "name": "api_key"} there.'
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    assert "".join(trickled(CREDENTIALS, pieces)) == masked(text) != text


def test_ordinary_deltas_are_not_held_back():
    pieces = ["Hello", " the", " 世界", "s", " tok", "en."]
    assert trickled(CREDENTIALS, pieces) == [*pieces, ""]


@pytest.mark.parametrize(
    "unit",
    [
        "sk-",
        "eyJ",
        "-eyJa",
        "password='",
        'password="\\',
        "\\",
        "://a:",
        "a@",
        "1 ",
        "-----BEGIN ",
        "a",
        "password=a,",
        "password>",
        "password is ",
        "--",
        "*",
        " -u a",
        "cookie:",
        "mysql -u ",
        " sshpass -p",
        "password:\n",
        "password: |\n ",
        "password for ",
        "\na,password\nb,c1",
        "(key) values (',',',",
    ],
)
@pytest.mark.exhaustive
def test_scanning_is_linear(unit):
    # A megabyte takes well under a second. Were it quadratic, it would hit the suite's timeout.
    text = "password" + unit * (2**20 // len(unit))
    assert all(span.end <= len(text) for span in EVERYTHING.spans(text))


def test_a_quick_look_misses_nothing_that_a_full_one_finds():
    redactor, chance = Redactor(keyring=Keyring(["k" * 32])), random.Random(7)
    names = ["API_KEY", "token", "--token", "--api-key", "Authorization", "pass", "cookie", "pwd"]
    names += ["name", "value", "input_tokens", "credentials", "-p", "-a", "-u", "mysql", "text"]
    pieces = [*(one.replace("|", "") for one in SECRETS), *names, *names, "a1" * 12, "x9y8z7"]

    def text():
        glue = chance.choice(
            ["", " ", "\n", "\b", "é", "=", ">", " is ", '",\n "', "\\", "\t", "\t= "]
        )
        return glue.join(chance.choices(pieces, k=chance.choice([1, 1, 2])))

    def value(depth):
        kind = chance.choice([str, list, dict, json]) if depth else str
        if kind is dict:
            return {chance.choice(names): value(depth - 1) for _ in range(2)}
        if kind is list:
            return [value(depth - 1) for _ in range(chance.randint(1, 3))]
        return text() if kind is str else json.dumps(value(depth - 1))

    hidden = [one for one in (value(2) for _ in range(6000)) if redactor.hides(one)]
    assert len(hidden) > 1000
    assert [one for one in hidden if not CREDENTIALS.suspects(dumps([one]).decode())] == []


@pytest.mark.parametrize(
    "text",
    [
        *(f"api_key{tabs}= {CANARY}" for tabs in ("\t", "\t\t", " \t ")),
        f"C:\\token\t: {CANARY}=={CANARY}",
        f"\x1b[01;31m\x1b[KAPI_KEY\x1b[m\x1b[K={CANARY}",  # As grep colours a match.
        f"\x1b[1msecret\x1b[22m: {CANARY}",
        *(f"mysql{gap}-p{CANARY}" for gap in ("\t", "\t" * 5, " \\\n  ", " \\\r\n\t")),
    ],
)
@pytest.mark.parametrize("spell", [str, json.dumps])
def test_what_json_escapes_does_not_hide_a_credential(text, spell):
    assert CANARY not in repr(stored(Data(spell(text))))


@pytest.mark.parametrize("value", ['say "now"', "back\\slash", "café\ud800 au lait", "two\nlines"])
def test_a_quick_look_finds_each_spelling_of_a_value(value):
    scanner = Scanner()
    scanner.values.add(value)
    for text in (value, json.dumps(value), json.dumps(json.dumps(value))):
        assert scanner.spans(text) and scanner.suspects(dumps([text]).decode())


def test_a_batch_is_hidden_as_its_events_are_one_by_one():
    redactor = Redactor(keyring=Keyring(["k" * 32]))
    batch = [Data("plain " * 100)] * 40 + [Data(f"password={CANARY}"), Raw(b"pwd=hunter2")] * 2
    batch += [Data("plain " * 100)] * 40 + [Raw(b"pwd=hunter2")]
    together = [payload for some in redactor.prepare_all(batch) for payload in some]
    assert together == [redactor.prepare(event)[1] for event in batch]
    assert sum(bool(payload.original) for payload in together) == 5
