"""Each command, API call and console page, on a small simulated study and on a full-size one."""

from benchmarks.common import Cost, apart, report, start_django

SIZES = [(10, 35), (2000, 7000)]  # clips and sessions
MOST_PAGE_MS, MOST_MB = 300, 500
Costs = dict[str, Cost]


def _measure(clips: int, sessions: int) -> tuple[Costs, Costs, Costs]:
    start_django()
    from benchmarks.features import commands, population, requests

    study = population.populate(clips, sessions)
    whole = dict(commands.over_the_study(study))
    served = dict(requests.api(study)) | dict(requests.pages(study))
    return whole, dict(commands.of_fixed_size()), served


def _table(title: str, small: Costs, large: Costs, unit: str, scale: int) -> None:
    print(f"\n{title:36}{'small':>18}{'large':>20}")
    for name in small:
        costs = (small[name], large[name])
        print(f"{name:36}", *(f"{c.seconds * scale:8.1f} {unit} {c.peak_mb:5.0f} MB" for c in costs))


def run(quick: bool) -> bool:
    sizes = [(10, 10), (20, 20)] if quick else SIZES
    (whole, fixed, served), (big_whole, big_fixed, big_served) = (apart(_measure, *size) for size in sizes)
    print(f"small and large: {' and '.join(f'{c} clips with {s} simulated sessions' for c, s in sizes)}")
    _table("Commands over the whole study", whole, big_whole, "s ", 1)
    _table("Commands with a fixed job", fixed, big_fixed, "s ", 1)
    _table("Requests (memory: allocated)", served, big_served, "ms", 1000)

    job = sizes[1][0] / sizes[0][0]
    growth = max(big_whole[name].seconds / cost.seconds for name, cost in whole.items())
    memory = max(cost.peak_mb for cost in (big_whole | big_fixed).values())
    slowest = 1000 * max(cost.seconds for cost in big_served.values())
    return all(
        [
            report(f"{job:.0f}x the clips take at most {growth:.0f}x the time", growth <= job),
            report(f"no command needs over {memory:.0f} MB a process (target: {MOST_MB})", memory <= MOST_MB),
            report(
                f"the slowest request takes {slowest:.0f} ms (target: {MOST_PAGE_MS})",
                slowest <= MOST_PAGE_MS,
            ),
        ]
    )
