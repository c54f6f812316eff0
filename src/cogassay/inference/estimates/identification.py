"""Which parameters the data cannot identify, however many trials there were."""

import numpy as np

from cogassay.inference.hierarchy.cohort import Cohort

POINTS, STRETCHES = 3, 96
STEP = 0.01  # of differences, in the priors' scales


def unidentified(cohort: Cohort, centre: np.ndarray) -> list[str]:
    """The parameters that can move, alone or together, without changing any choice's probability.

    The information matrix sums the outer products of the trials' scores, so it has the rank of the scores of
    many stretches of trials. That is tested at a few points around the unconstrained `centre`.
    """
    parameters = cohort.layout.parameters
    bounds = cohort.likelihood.bounds[cohort.records[cohort.records >= 0]]
    scales = np.array([parameter.sd_scale for parameter in parameters.values()])
    # Irrational offsets, so that no point is special, as a pruning rate equal to another would be.
    points = centre + 0.3 * scales * np.sin(np.outer(np.arange(1, POINTS + 1), np.arange(1, len(centre) + 1)))
    shares = np.linspace(0, 1, 1 + -(-STRETCHES // len(bounds)))[1:]
    stops = bounds[:, :1] + np.ceil(np.diff(bounds) * shares).astype(np.int32)
    stretches = np.column_stack([np.repeat(bounds[:, 0], len(shares)), stops.ravel()])
    if _plainly_identified(cohort, points, scales, stretches):
        return []

    natural = np.column_stack([t.natural(x) for t, x in zip(cohort.transforms, points.T, strict=True)])
    slopes = np.column_stack([t.slope(x) for t, x in zip(cohort.transforms, points.T, strict=True)])
    _, scores = cohort.likelihood.exact(np.tile(natural, (len(stretches), 1, 1)), stretches)
    _, strengths, directions = np.linalg.svd(np.nan_to_num(scores * slopes * scales).swapaxes(0, 1), False)
    flat = strengths <= 1e-9 * strengths[:, :1]
    involved = ((directions**2 * flat[..., None]).sum(axis=1) > 1e-6).all(axis=0)
    return [name for name, lost in zip(parameters, involved, strict=True) if lost]


def _plainly_identified(
    cohort: Cohort, points: np.ndarray, scales: np.ndarray, stretches: np.ndarray
) -> bool:
    """Whether the rank is full by far more than the error of differences, which need no more compiling."""
    nearby = points[:, None] + STEP * np.multiply.outer([1, -1], np.diag(scales))[:, None]
    natural = [
        np.tile(t.natural(nearby[..., index].ravel()), (len(stretches), 1))
        for index, t in enumerate(cohort.transforms)
    ]
    values = cohort.likelihood.between(natural, stretches).astype(float)
    if not np.isfinite(values).all():
        return False
    up, down = values.reshape(len(stretches), 2, *points.shape).transpose(1, 2, 0, 3)
    strengths = np.linalg.svd(up - down, compute_uv=False)
    return bool(
        (strengths[:, -1] > 0.003 * strengths[:, 0] + 2e-6 * np.linalg.norm(up[..., 0], axis=1)).all()
    )
