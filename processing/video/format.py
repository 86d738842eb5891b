"""What a clip is: its box, its length and how it is encoded."""

from dataclasses import dataclass
from typing import Any

from processing.core.fixations import first_frame
from processing.video.ffmpeg import Filter
from salitrace.constants import FPS
from salitrace.errors import SettingError

Size = tuple[int, int]  # width, height

SAMPLE_RATE = 48000
# The fast coder costs a fraction of the default one, and at this rate neither can be heard.
AAC = {"acodec": "aac", "b:a": "256k", "aac_coder": "fast"}
# In this time scale both frames and samples are whole, so the edit lists are exact.
MP4 = {"movflags": "+faststart", "fflags": "+bitexact", "movie_timescale": str(SAMPLE_RATE)}
# The quick presets save most by searching less for motion. They also drop cheap things that the default
# preset's quality per byte depends on, and spend fewer bytes at the same CRF. This gives both back.
# A narrower dead zone keeps fine texture in moving pictures, for no time at all.
_TUNED_PRESETS = ("superfast", "veryfast")
_TUNING = (
    "mbtree=1:rc-lookahead=30:me=hex:ref=1:bframes=6:dct-decimate=0:deadzone-inter=16:"
    "aq-mode=2:aq-strength=0.75:qcomp=0.59:chroma-qp-offset=-3"
)
MAX_CLIP_BYTES = 2 << 30
# The last filters of every picture. They convert nothing, and only say what it is by then.
CLIP_TAGS: list[Filter] = [
    ("setsar", {"sar": 1}),
    (
        "setparams",
        {
            "field_mode": "prog",
            "range": "tv",
            "colorspace": "bt709",
            "color_primaries": "bt709",
            "color_trc": "bt709",
        },
    ),
]


class Unsuitable(SettingError):
    """An intact video that the study's settings leave out."""


def keyframe_options(frame: int) -> dict[str, Any]:
    """Make that frame one from which the stream can be copied."""
    return {"force_key_frames": f"expr:eq(n,{frame})", "forced-idr": 1}


def _even(length: float) -> int:
    return max(2, 2 * round(length / 2))


@dataclass(frozen=True)
class ClipFormat:
    """The study settings of the same names."""

    long_side: int = 1920
    allow_upscale: bool = False
    crf: int = 23
    preset: str = "superfast"
    min_seconds: float = 3
    max_seconds: float = 20
    trim_ms: int = 1500

    def box(self, upright: bool) -> Size:
        long, short = self.long_side // 2 * 2, self.long_side * 9 // 32 * 2
        return (short, long) if upright else (long, short)

    def is_filled_by(self, clip: Size) -> bool:
        """Whether the clip lies inside the box and spans it one way, as all that `fit` gives do."""
        width, height = clip
        box_width, box_height = self.box(upright=height > width)
        inside = width <= box_width and height <= box_height
        return inside and (width == box_width or height == box_height)

    def fit(self, source: Size) -> Size:
        """The largest even size of the source's shape inside the box."""
        width, height = source
        box_width, box_height = self.box(upright=height > width)
        scale = min(self.long_side / max(source), self.long_side * 9 / 16 / min(source))
        if width < box_width and height < box_height and not self.allow_upscale:
            raise Unsuitable(
                f"At {width}×{height} it would have to be enlarged to fit {box_width}×{box_height}.",
                "allow_upscale",
            )
        return min(_even(width * scale), box_width), min(_even(height * scale), box_height)

    def encoder_options(self, threads: int) -> dict[str, Any]:
        """ffmpeg's output options for a clip."""
        return {
            "vcodec": "libx264",
            "preset": self.preset,
            **({"x264-params": _TUNING} if self.preset in _TUNED_PRESETS else {}),
            "crf": self.crf,
            "pix_fmt": "yuv420p",
            "r": FPS,
            "threads": threads,
            **keyframe_options(first_frame(self.trim_ms)),
            **AAC,
            "map_metadata": -1,
            "map_chapters": -1,
            **MP4,
            "fs": MAX_CLIP_BYTES,
            "format": "mp4",
        }
