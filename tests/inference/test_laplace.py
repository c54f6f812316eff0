import numpy as np
import pytest
from scipy import optimize, special

import cogassay

CENTRE = np.log([1.2, 5])


def cost(z, rows, mean, sd):
    gain, loss, sure, gamble = rows
    preference = np.exp(z[1]) * (gain / 2 + np.exp(z[0]) * loss / 2 - sure)
    return (((z - mean) / sd) ** 2).sum() / 2 - special.log_expit((2 * gamble - 1) * preference).sum()


def mode_and_variance(*given):
    mode = optimize.minimize(cost, given[1], given).x
    signs, steps = [(1, 1), (1, -1), (-1, 1), (-1, -1)], 1e-3 * np.eye(2)
    hessian = [
        [sum(s * t * cost(mode + s * a + t * b, *given) for s, t in signs) for a in steps] for b in steps
    ]
    return mode, np.diag(np.linalg.inv(np.array(hessian) / 4e-6))


def plain_laplace_em(people):
    """For no_risk_aversion, with means ~ Normal(CENTRE, 1.5) and SDs ~ half-Normal(1)."""
    mean, sd, n = CENTRE, np.ones(2), len(people)
    for _ in range(10):
        modes, variances = np.swapaxes([mode_and_variance(rows, mean, sd) for rows in people], 0, 1)
        mean = (modes.sum(axis=0) / sd**2 + CENTRE / 1.5**2) / (n / sd**2 + 1 / 1.5**2)
        scatter = ((modes - mean) ** 2 + variances).sum(axis=0)
        sd = np.sqrt((np.sqrt((n - 1) ** 2 + 4 * scatter) - (n - 1)) / 2)
    return mean, sd, modes, variances


def test_it_matches_an_independent_implementation():
    trials = cogassay.simulate("gambling", "no_risk_aversion", 10).trials
    table, scale = trials.table.groupby("participant"), [trials.settings.unit] * 3 + [1]
    people = [(rows[["gain", "loss", "sure", "gamble"]] / scale).to_numpy().T for _, rows in table]
    mean, sd, modes, variances = plain_laplace_em(people)

    fit = cogassay.fit(trials, "no_risk_aversion", method="laplace")
    np.testing.assert_allclose(fit.population["estimate"], np.column_stack([mean, sd]).ravel(), atol=0.005)
    np.testing.assert_allclose(np.log(fit.participants["estimate"]), modes.ravel(), atol=0.005)
    reach = np.log(fit.participants["upper"] / fit.participants["estimate"])
    np.testing.assert_allclose(reach, 1.96 * np.sqrt(variances.ravel()), rtol=0.05)

    row, precise = fit.comparison.iloc[0], cogassay.fit(trials, "no_risk_aversion").comparison.iloc[0]
    assert row["deviance"] == pytest.approx(precise["deviance"], abs=4 * row["ibic_mcse"])
    assert precise["ibic_mcse"] < row["ibic_mcse"] < 2


@pytest.mark.parametrize(("task", "model"), [("gonogo", "base"), ("pruning", "pruning_rho")])
def test_it_settles_on_bent_ridges_and_on_kinks(task, model):
    rounds = []
    trials = cogassay.simulate(task, model, 30).trials
    assert cogassay.fit(trials, model, method="laplace", progress=rounds.append).comparison["converged"].all()
    assert len(rounds) < 100
