"""Events, heads and labels."""

import sqlalchemy as sa
from alembic.operations import Operations

revision = "0001"
down_revision = None


def upgrade(op: Operations, schema: str | None, prefix: str) -> None:
    name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
    position = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

    def index(title: str, columns: str, where: str = "", unique: bool = False) -> None:
        partial = sa.text(where) if where else None
        op.create_index(
            prefix + title,
            prefix + title.partition("_")[0],
            columns.split(),
            schema=schema,
            unique=unique,
            sqlite_where=partial,
            postgresql_where=partial,
        )

    if op.get_context().dialect.name == "postgresql":
        # With a larger cache, sessions would draw positions out of order.
        positions = sa.Sequence(f"{prefix}positions", schema=schema, cache=1)
        op.execute(sa.schema.CreateSequence(positions))

    op.create_table(
        f"{prefix}events",
        sa.Column("position", position, primary_key=True, autoincrement=False),
        sa.Column("tenant", name, nullable=False),
        sa.Column("stream", name, nullable=False),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("id", name, nullable=False),
        sa.Column("micros", sa.BigInteger, nullable=False),
        sa.Column("type", name, nullable=False),
        sa.Column("schema_version", sa.BigInteger, nullable=False),
        sa.Column("actor", name),
        sa.Column("run_id", name),
        sa.Column("parent_id", name),
        sa.Column("root_id", name),
        sa.Column("thread_id", name),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("data", sa.Text),
        sa.Column("salt", sa.Text),
        sa.Column("sealed", sa.Text),
        sa.Column("digest", sa.Text),
        schema=schema,
    )
    index("events_stream", "tenant stream version", unique=True)
    index("events_id", "tenant stream id", "substr(id, 1, 4) <> 'evt_'")
    index("events_root", "tenant root_id position", "root_id IS NOT NULL")
    index("events_thread", "tenant thread_id position", "thread_id IS NOT NULL")

    op.create_table(
        f"{prefix}heads",
        sa.Column("tenant", name, primary_key=True),
        sa.Column("stream", name, primary_key=True),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
        sa.Column("updated", sa.BigInteger, nullable=False),
        sa.Column("kind", name),
        sa.Column("state", sa.Text),
        sa.Column("name", name),
        sa.Column("status", name),
        sa.Column("run_id", name),
        sa.Column("parent_id", name),
        sa.Column("root_id", name),
        sa.Column("thread_id", name),
        sa.Column("due", sa.BigInteger),
        sa.Column("labels", sa.Text),
        schema=schema,
    )
    index("heads_all", "kind created tenant stream", "kind IS NOT NULL")
    index("heads_all_status", "kind status created tenant stream", "status IS NOT NULL")
    index("heads_kind", "tenant kind created stream", "kind IS NOT NULL")
    for column in ("name", "status", "parent_id", "root_id", "thread_id"):
        index(f"heads_{column}", f"tenant kind {column} created stream", f"{column} IS NOT NULL")
    index("heads_due", "kind due", "due IS NOT NULL")
    index("heads_name_due", "kind name due", "due IS NOT NULL")

    op.create_table(
        f"{prefix}labels",
        sa.Column("tenant", name, primary_key=True),
        sa.Column("stream", name, primary_key=True),
        sa.Column("key", name, primary_key=True),
        sa.Column("value", name, nullable=False),
        sa.Column("created", sa.BigInteger, nullable=False),
        schema=schema,
    )
    index("labels_value", "key value tenant created stream")
