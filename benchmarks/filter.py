"""The filter and the stopping rule, on real eye data made cursor-like. For its speed, see filter_scale."""

from threadpoolctl import threadpool_limits

from benchmarks.common import start_django


def run(quick: bool) -> bool:
    start_django()
    from benchmarks import filter_catch, filter_gaze, filter_stopping

    eyes = filter_gaze.read_gaze()
    with threadpool_limits(1):
        # Half the views is an aim that is reported. The catch rates are the target.
        filter_stopping.run(eyes, quick)
        return filter_catch.run(eyes, quick)
