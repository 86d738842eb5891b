"""The note that a restore keeps from before it loads the database until it has put the hold on pay.

The hold cannot be stored with the load, since an earlier release's snapshot has no table for it.
"""

import json

from processing.operations.backup import database
from processing.operations.backup.snapshots import Snapshot
from processing.storage import restore_note
from salitrace.support.files import drafting


def begin(snapshot: Snapshot) -> None:
    note = {"snapshot": str(snapshot), "installation": database.installation_of(snapshot.file)}
    with drafting(restore_note()) as draft:
        draft.write_text(json.dumps(note))


def end() -> None:
    restore_note().unlink(missing_ok=True)


def loaded_snapshot() -> str | None:
    """The name of the snapshot that a restore loaded before it was cut short. The database must exist."""
    if not restore_note().exists():
        return None
    note = json.loads(restore_note().read_text())
    return note["snapshot"] if note["installation"] == database.installation_of(None) else None
