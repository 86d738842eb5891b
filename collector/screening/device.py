"""The device check."""

SHORT_SIDE, LONG_SIDE = 720, 1280
# The first that a User-Agent header names. Each browser also names those that it descends from.
_BROWSERS = {"Firefox/": "Firefox", "Edg/": "Edge", "OPR/": "Opera", "Chrome/": "Chrome", "Safari/": "Safari"}


def fault(screen: dict[str, float], *, mouse: bool, supported: bool) -> str:
    """Why this device will not do, or "" if it will."""
    if not mouse:
        return "mouse"
    # Browsers round the size to CSS pixels, which can cost one of them.
    width, height = ((screen[side] + 1) * screen["ratio"] for side in ("width", "height"))
    if width <= LONG_SIDE or height <= SHORT_SIDE:
        return "screen"
    return "" if supported else "browser"


def browser_name(user_agent: str) -> str:
    return next((name for mark, name in _BROWSERS.items() if mark in user_agent), "Other")
