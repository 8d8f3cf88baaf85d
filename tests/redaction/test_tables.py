"""A column's name marks all its cells, however the table is written and however long it is."""

import json
import random
import sqlite3
import string
from contextlib import closing

import pytest

from eventstore.scanner.scanning import WINDOW

from .samples import stored

WIDE = [f"column_number_{n}" for n in range(80)]
# Each has the text before the rows, a row, and what is between two.
TABLES = {
    "CSV": ("id,password,role\n", "{n},{secret},user", "\n"),
    "CSV from Windows": ("name,password\r\n", "ann{n},{secret}", "\r\n"),
    "quoted CSV": ('"name","password"\n', '"Lee, Ann {n}","{secret}"', "\n"),
    "quoted CSV, password first": ('"password","name"\n', '"{secret}","a ""b"" {n}"', "\n"),
    "a quoted cell": ("name,password,n\n", '"Lee, Ann",{secret},{n}', "\n"),
    "tabs": ("id\tapi_key\tnote\n", "{n}\t{secret}\ta, b", "\n"),
    "semicolons": ("Name;Passwort\n", "ann{n};{secret}", "\n"),
    "psql": (" id | password \n----+----------\n", "  {n} | {secret}", "\n"),
    "mysql": ("+--+--+\n| id | password |\n+----+------+\n", "| {n} | {secret} |", "\n"),
    "COPY": ("COPY public.u (id, password, n) FROM stdin;\n", "{n}\t{secret}\t\\N", "\n"),
    "mysqldump": ("INSERT INTO `u` (`n`,`password`) VALUES ", "('O\\'Neil','{secret}')", ","),
    "T-SQL": ("INSERT INTO [u] ([id], [password]) VALUES ", "({n}, N'{secret}')", ",\n"),
    "pg_dump, with an identity and an array": (
        "",
        "INSERT INTO u (id, tags, password) OVERRIDING SYSTEM VALUE "
        "VALUES ({n}, ARRAY['a', 'b']::text[], '{secret}'::character varying);",
        "\n",
    ),
    "SQLite's dump": (
        'CREATE TABLE IF NOT EXISTS "u" (id INTEGER, n DECIMAL(9,2) CHECK (n IN (1,2)),\n'
        "  password TEXT, PRIMARY KEY (id, n));\n",
        "INSERT INTO u VALUES({n},1,'{secret}');",
        "\n",
    ),
    "mysqldump's default": (
        "CREATE TABLE `u` (\n  `key` int,\n  `password` varchar(64) DEFAULT NULL,\n"
        "  KEY `by_key` (`key`)\n) ENGINE=InnoDB;\n\n"
        "LOCK TABLES `u` WRITE;\nINSERT INTO `u` VALUES ",
        "({n},'{secret}')",
        ",",
    ),
    "80 columns": (
        f"INSERT INTO u ({', '.join(WIDE[:40])}, password, {', '.join(WIDE[40:])}) VALUES ",
        f"({'NULL, ' * 40}'{{secret}}'{', NULL' * 40})",
        ",",
    ),
    "a statement for each row": (
        "",
        """INSERT INTO "u" ("at", "password") VALUES (now(), '{secret}'::text);""",
        "\n",
    ),
}


def table(name, rows):
    """The table, and what is to be stored of it."""
    chance, (start, row, between) = random.Random(rows), TABLES[name]
    secrets = ["".join(chance.choices(string.ascii_letters, k=8)) + "7x" for _ in range(rows)]
    return [
        start + between.join(row.format(n=n, secret=one) for n, one in enumerate(values))
        for values in (secrets, ["[redacted:secret]"] * rows)
    ]


@pytest.mark.parametrize("name", TABLES)
def test_each_cell_of_a_password_column_is_hidden_and_no_other(name):
    text, hidden = table(name, 5)
    assert stored(text) == hidden


@pytest.mark.parametrize(
    "name", ["CSV", "quoted CSV", "a quoted cell", "tabs", "mysql", "SQLite's dump"]
)
def test_a_table_in_json_is_read_too(name):
    text, hidden = table(name, 5)
    assert stored(json.dumps({"body": text})) == json.dumps({"body": hidden})


@pytest.mark.parametrize("name", ["CSV", "mysqldump", "a statement for each row", "SQLite's dump"])
@pytest.mark.exhaustive
def test_tables_that_are_longer_than_a_window_are_read_to_their_ends(name):
    text, hidden = table(name, WINDOW // 10)
    is_hidden = stored(f"{text}\n\n{text}") == f"{hidden}\n\n{hidden}"
    assert is_hidden


@pytest.mark.parametrize("rows", [7, 90, 200, 1000, 5000])
def test_a_dump_is_hidden_wherever_a_window_ends_in_its_statements(rows):
    statements = WINDOW // 10 // rows + 1
    text, hidden = [";\n".join([one] * statements) for one in table("mysqldump", rows)]
    is_hidden = stored(text) == hidden
    assert is_hidden


def test_a_real_dump_of_sqlite_keeps_all_but_its_passwords():
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE orders (id INTEGER PRIMARY KEY, ref TEXT, note TEXT)")
        db.execute("CREATE TABLE users (id INTEGER PRIMARY KEY, password TEXT, born REAL)")
        db.executemany("INSERT INTO orders VALUES (?, 'order7781x', '')", [[n] for n in range(9)])
        db.executemany("INSERT INTO users VALUES (?, 'tseonial42', 1.5)", [[n] for n in range(9)])
        dump = "\n".join(db.iterdump())
    assert stored(dump) == dump.replace("tseonial42", "[redacted:secret]")


def test_a_column_of_random_words_is_hidden_whole():
    assert "Zeb" not in stored("id,password\n1,Zebqjzm89_RGWU\n2,Zebra\n")
