"""What an export tells the person who asked for it."""

from collections import defaultdict
from dataclasses import dataclass, field

from salitrace.support.reporting import counted


@dataclass
class Summary:
    simulated: bool
    parts: dict[str, int]  # clips in each part of the split
    frames: int
    views: int
    pending_views: int
    short: dict[str, list[int]]  # the views that a clip has and wants, by name
    left_out: dict[str, str]  # the reason, by name
    warnings: list[str] = field(default_factory=list)  # about the split
    # Only of an export to a folder: see folder.Changes.
    written: int | None = None
    repaired: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)

    @property
    def clips(self) -> int:
        return sum(self.parts.values())

    def lines(self) -> list[str]:
        parts = ", ".join(f"{count:,} {part.replace('_', ' ')}" for part, count in self.parts.items())
        lines = [
            f"{counted(self.clips, 'clip')} ({parts}), {counted(self.frames, 'frame')}, {self._views()}."
        ]
        if self.simulated:
            lines.append("The viewers are simulated. This is not human attention, and the dataset says so.")
        if self.written is not None:
            lines.append(
                f"Written: {counted(self.written, 'clip')}. Up to date: {self.clips - self.written:,}."
            )
        lists = defaultdict(list)
        for name, (has, wants) in sorted(self.short.items()):
            lists["Short of views"].append(f"{name} ({has} of {wants})")
        for name, reason in sorted(self.left_out.items()):
            lists[f"Left out ({reason})"].append(name)
        lists["Missing or changed since the last export, so written again"] = self.repaired
        lists["Removed, as no longer part of the dataset"] = self.removed
        lists["No longer part of the dataset, but changed by someone, so left for you to remove"] = (
            self.spared
        )
        lines += [f"{title}: {', '.join(names)}" for title, names in lists.items() if names]
        return lines + self.warnings

    def _views(self) -> str:
        pending = f", {self.pending_views:,} of them from pending sessions" if self.pending_views else ""
        return counted(self.views, "view") + pending
