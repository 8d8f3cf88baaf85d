"""`eventstore attest`."""

from .. import output
from ..defining import subcommand
from ..options import Options
from ..output import count


@subcommand(example="eventstore attest > monday.json")
def command(options: Options) -> None:
    """Print a signed statement of all events so far.

    Keep it outside the database, for `verify --attestation`. It covers all tenants, unless you
    name one.
    """
    with options.open(known_tenant=True) as journal:
        attestation = journal.attest()
    output.data(attestation)
    output.note(f"Signed {count(attestation.events, 'event')} as {attestation.public_key}")
