import time

from processing.core.parallel import ordered_map


def slower_if_even(number):
    time.sleep(0.02 * (number % 2 == 0))
    return -number


def test_results_keep_their_order_though_they_end_out_of_it():
    assert list(ordered_map(slower_if_even, range(9), 3)) == [(n, -n) for n in range(9)]
