"""What exports have put in a folder: a line of JSON for its study, and then one per artifact."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from collector.models import Study
from processing.export.artifacts import Artifact, key_of
from salitrace.errors import InputError

# In a dataset's folder.
OURS = ".salitrace"
LEDGER = f"{OURS}/ledger"
DRAFTS = f"{OURS}/drafts"
LOCK = f"{OURS}/lock"


def owner_of(study: Study, truth: bool = False) -> str:
    """Tells studies apart, whatever their names, and does not give away the assessors' link.

    A study's truth is another owner than its crowd, so that neither dataset can replace the other.
    """
    return key_of(study.key, "truth") if truth else key_of(study.key)


def subgroup_owner(study: Study, terms: Sequence[str]) -> str:
    """Each subgroup is an owner too. It starts as the crowd's does, so that an erasure finds its folder."""
    return f"{owner_of(study)} {key_of(study.key, *terms)}"


def read(root: Path) -> tuple[str | None, dict[str, Artifact]]:
    """The folder's owner, and its artifacts by path."""
    if not (root / LEDGER).exists():
        return None, {}
    # What follows the last line break is nothing, or a line that a kill cut short.
    lines = (root / LEDGER).read_bytes().split(b"\n")[:-1]
    try:
        owner, artifacts = json.loads(lines[0]), [Artifact(**json.loads(line)) for line in lines[1:]]
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(f"{root / LEDGER} is damaged. Export to a new folder.") from error
    return owner, {artifact.path: artifact for artifact in artifacts}


def draft(root: Path, owner: str, artifacts: Iterable[Artifact]) -> Path:
    """Write a new ledger among the drafts. It takes effect when it is moved to LEDGER."""
    in_order = sorted(artifacts, key=lambda artifact: artifact.path)
    records = [owner, *(artifact.as_json() for artifact in in_order)]
    path = root / DRAFTS / "ledger"
    path.write_text("".join(json.dumps(record, sort_keys=True) + "\n" for record in records))
    return path
