"""The journal's methods for evidence."""

from typing import IO

from ..entities.operations import Api, Mode, operation
from ..limits import OnProgress, check_progress
from . import attestations, attesting, exporting, importing, signing, verifying
from .attestations import Attestation


class EvidenceApi(Api[Mode]):
    """A journal's methods that verify, attest, export and import."""

    @operation
    async def verify(
        self,
        attestation: Attestation | str | bytes | None = None,
        *,
        public_key: str | None = None,
        progress: OnProgress | None = None,
    ) -> verifying.Verified:
        """Check every chain and head: of all tenants, unless the journal is scoped to one.

        An attestation, or its JSON, also exposes a rewritten chain, a cut tail and a deleted
        stream. It must be signed by `public_key`, or else by this journal's own signing key.
        An open bundle is checked by the proofs that `export` made for that attestation.

        It needs no key, takes no lock and reads a page at a time, so it can run beside writers. A
        malformed row is one problem among the others, and a journal or a file with no events does
        not pass. With no attestation it finds:

        - An event that was edited, swapped, reordered, inserted or deleted.
        - A payload that was dropped without its event, or put back after it.
        - A head that was edited or deleted, or a label that is missing from its index.
        - A snapshot that the events contradict, an event after an erasure, a step after a run's
          end, and a budget that was opened again, renewed before its period's end or charged less
          than nothing.

        Events that were replaced by an unsigned snapshot or erasure, and a head hidden behind an
        event of no known type, are in `unproven`. With an attestation they are problems. The end of
        a lease, and the next look at a paused run, move without an event, so it cannot tell if
        those times were edited.

        The key that an attestation names is never trusted for that reason. With no key set, each of
        this machine's key files counts as the journal's own. After a change of keys, check older
        attestations with the older public key. When `verify` fails against an attestation, it also
        names the streams that were rewritten, cut or deleted, if those heads are still there. It
        passes nothing on their word.

        For snapshots, the trusted keys are `public_key` and the journal's own: signing, encryption
        and earlier ones. A key file counts only if no key was given in any way. `public_key` is
        refused without an attestation or a bundle. Dropping deltas needs no signature, for no state
        follows from them. A board's snapshots are compared with its events, and a graph's with its
        steps. Where something in them is masked that takes the encryption key; without it, or under
        a policy that drops content, one that differs counts as unsigned.
        """
        given = _parse(attestation)
        return await verifying.verify(self.core, given, public_key, check_progress(progress))

    @operation
    async def attest(
        self, *, after: Attestation | str | bytes | None = None, anew: bool = False
    ) -> Attestation:
        """Sign the feed so far: of all tenants, unless the journal is scoped to one.

        With an earlier attestation as `after`, the new one proves that it extends that, or is
        not made. Only the events since the last attestation are read, unless `anew` is set.

        It checks no event, so run `verify` against it. On Postgres it stops before any append whose
        transaction is still open. If it cannot prove that it extends `after`, it raises
        `IntegrityError`.

        It keeps its tree in the database, as one signed head for each 1,024 events, and ignores any
        that its key did not sign. If the tree is missing, as after a change of keys or for a role
        that can only read, it reads all events and vouches for what it finds. So only `after=` ties
        one attestation to another. `anew=True` reads all events in any case: use it to begin again
        after damage that cannot be undone.
        """
        return await attesting.attest(self.core, _parse(after), anew)

    @operation
    async def public_key(self) -> str:
        """What others need to check this journal's attestations and bundles. It is no secret."""
        return signing.public_key_of(self.core.redactor.keyring.signing())

    @operation
    async def export(
        self,
        file: IO[bytes],
        *,
        run_id: str | None = None,
        thread_id: str | None = None,
        attestation: Attestation | str | bytes | None = None,
        progress: OnProgress | None = None,
    ) -> exporting.Exported:
        """Write a signed bundle of a run and all below it, of a thread, or of the whole tenant.

        With an earlier attestation, it has a proof that each stream was in that one.

        What a bundle holds, by what is given:

        - `run_id=`: The run, the runs below it, and their tasks, scratch board and own budgets. The
          earlier runs that a replay needs, without those below them: for an agent its whole
          conversation so far, and for a graph those that its state builds on. No named budget,
          thread or fork.
        - `thread_id=`: All of that for each of the thread's runs, and its board.
        - neither: The whole tenant; on `journal.all_tenants()`, the whole database. Bookmarks stay
          behind.

        A damaged stream is not exported. The signature covers unproven events too, so the result
        lists them in `unproven`.

        To check a bundle's proofs, give `verify` the public key of whoever exported. The
        attestation may be by another key, and of all tenants, but it must be the one that the
        bundle was made for. Events that came after it are listed in `unproven`, and are not counted
        in `attested`. A bundle that has no others does not pass. A stream that was rewritten or cut
        since the attestation is refused here, and one whose neighbours in the feed were may be.
        """
        return await exporting.export(
            self.core, file, run_id, thread_id, _parse(attestation), check_progress(progress)
        )

    @operation
    async def import_(
        self, file: IO[bytes], *, public_key: str | None = None, progress: OnProgress | None = None
    ) -> importing.Imported:
        """Add what a bundle has and this journal lacks, with its hashes. It is safe to repeat.

        The bundle must be signed by `public_key`, or else by this journal's own signing key.

        Events keep their tenant, ids, times and hashes, and heads are folded again. A second import
        adds nothing, and a later bundle adds what is new, erasures included. Before anything is
        written, a bundle is refused if its signer is not trusted, or if a stream has other events
        here. Each stream arrives whole, and only the longest has to fit in memory.

        Compacting a copy adds events that the original lacks. A later bundle that erases such a
        stream is refused: run the same `erase` on the copy, and import again.
        """
        return await importing.import_(self.core, file, public_key, check_progress(progress))


def _parse(given: Attestation | str | bytes | None) -> Attestation | None:
    return None if given is None else attestations.parse(given)
