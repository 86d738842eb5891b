import numpy as np
import pytest
from scipy.optimize import least_squares

from processing.core.prior import CELLS, Prior, fit, fit_priors, thumbnail


def bell(width, height, sigma_x, sigma_y, centre=(0.5, 0.5)):
    y, x = np.mgrid[:height, :width] + 0.5
    return np.exp(-(((x / width - centre[0]) / sigma_x) ** 2 + ((y / height - centre[1]) / sigma_y) ** 2) / 2)


@pytest.mark.parametrize("sigmas", [(0.16, 0.12), (0.05, 0.14), (0.1, 0.1)])
def test_known_sigmas_come_back_from_clips_of_differing_sizes(sigmas):
    sizes = [(640, 360), (640, 266), (48, 36)]
    priors = fit_priors(("horizontal", 100, thumbnail(0.4 * bell(*size, *sigmas))) for size in sizes)
    assert (priors["horizontal"].sigma_x, priors["horizontal"].sigma_y) == pytest.approx(sigmas, rel=0.015)


def test_agrees_with_a_general_solver_on_the_full_picture():
    mean = bell(320, 180, 0.1, 0.15, (0.45, 0.4)) + 0.5 * bell(320, 180, 0.2, 0.1, (0.7, 0.6))
    target = (mean - mean.min()) / np.ptp(mean)
    best = least_squares(lambda sigmas: (bell(320, 180, *sigmas) - target).ravel(), [0.2, 0.2]).x
    assert fit(thumbnail(mean)) == pytest.approx(best, rel=0.01)


def test_a_mean_that_is_low_at_the_centre_gives_no_dot():
    mean = bell(CELLS, CELLS, 0.04, 0.06, (0.3, 0.35)) + bell(CELLS, CELLS, 0.04, 0.06, (0.7, 0.65))
    assert fit(mean) == pytest.approx((0.28, 0.22), abs=0.06)


def test_orientations_are_fitted_apart_and_long_clips_weigh_more():
    narrow, wide = bell(CELLS, CELLS, 0.05, 0.05), bell(CELLS, CELLS, 0.15, 0.15)
    priors = fit_priors([("horizontal", 999, narrow), ("horizontal", 1, wide), ("vertical", 10, wide)])
    assert [prior.sigma_x for prior in priors.values()] == pytest.approx([0.05, 0.15], rel=0.01)


def test_an_orientation_without_training_clips_borrows_and_says_so():
    priors = fit_priors([("horizontal", 10, bell(CELLS, CELLS, 0.1, 0.12))])
    assert priors["vertical"] == priors["horizontal"]
    assert priors["vertical"].fitted_on == "horizontal"
    assert fit_priors([])["vertical"].fitted_on is None


def test_the_picture_has_the_sigmas_along_the_right_sides():
    assert np.allclose(Prior(0.1, 0.05, None).picture(65, 37), bell(65, 37, 0.1, 0.05), atol=1e-6)
