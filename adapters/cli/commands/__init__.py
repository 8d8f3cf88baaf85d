"""The subcommands. Each is a function named after it, in the module that `MODULES` gives.

    @subcommand(example="eventstore hello r1")
    @click.argument("run_id")
    def hello(options: Options, run_id: str) -> None:
        '''Say hello to a run.'''
        with options.open() as journal:
            run = journal.runs.get(resolve(journal, "run", run_id))
        output.result(options.json, run, f"Hello, {run.id}.")

`--help` imports every module here, so SQLAlchemy and httpx, which are slow to load, are imported
inside the functions that need them.
"""

MODULES = {
    **dict.fromkeys(["doctor", "conformance"], "checking"),
    **dict.fromkeys(["answer", "send", "cancel", "steer", "retry", "fork"], "control"),
    **dict.fromkeys(
        ["verify", "attest", "check-signature", "keygen", "export", "import"], "evidence"
    ),
    "import-langgraph": "langgraph",
    **dict.fromkeys(["migrate", "rebuild", "compact", "erase"], "maintenance"),
    **dict.fromkeys(["runs", "show", "tail"], "reading"),
    **dict.fromkeys(["run", "resume"], "running"),
    **dict.fromkeys(["worker", "ui"], "serving"),
    **dict.fromkeys(["budget", "cost"], "spending"),
    **{name: name for name in ["queues", "schedules", "stats"]},
    **{name: name for name in ["approvals", "board", "demo", "diff", "models", "replay", "tasks"]},
}
