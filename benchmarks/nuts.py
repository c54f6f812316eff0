"""The peers of benchmarks/mcmc_speed.py: joint NUTS on a non-centred JAX version of a model.

    python benchmarks/nuts.py numpyro|nutpie FIT_FOLDER TRIALS.pickle MODEL SECONDS ESS [unaided]

The density is what a careful user would write: one scan over trials, vectorised over participants (and over
cues, where they are learned apart), no scan where nothing is learned, and single precision where the sampler
allows it.

It samples for SECONDS and prints, as JSON, the time that a whole command would need for that ESS, with a warm
compilation cache. A full run would take too long, so wherever the estimate could err, it favours the peer:

- The chains start inside the posterior, and with its scales, both taken from cogassay's fit.
- The warm-up is charged as only 150 draws at the pace of sampling. Diagnostics and saving are free.
- The least of many noisy ESS estimates is too low. So the slowest quantities are also chosen on each chain
  and measured on the other, and the higher figure counts.

With `unaided`, it does as a user would have to: random starts, and 300 draws of warm-up (NumPyro's examples
use 1,000), timed as they run.
"""

# ruff: noqa: E402
import time

STARTED = time.perf_counter()

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd

import cogassay
from cogassay.inference.estimates.diagnostics import describe
from cogassay.modelling.agent import Agent
from cogassay.modelling.likelihood import answered_rows

CHAINS = 2  # one for each core: more would only repeat the warm-up
UNAIDED = sys.argv[-1] == "unaided"
CHUNK, TUNING, FEWEST, WARM_UP = 5, 300 if UNAIDED else 60, 50, 150  # draws
SLOWEST = 3
NATURAL = {"none": lambda x: x, "exp": jnp.exp, "logistic": jax.nn.sigmoid}


def density(model, trials):
    """The log posterior of one flat vector, and the map from its draws to what is reported."""
    agent, priors = Agent.of(model, trials.settings), list(model.parameters.values())
    rows = answered_rows(trials)
    rows = rows if model.learn else rows[rows["_scored"]].assign(_fresh=lambda r: ~r["_record"].duplicated())
    stretch = rows["_fresh"].cumsum().to_numpy() - 1
    place, owner = rows.groupby(stretch).cumcount().to_numpy(), rows.loc[rows["_fresh"], "_record"].to_numpy()
    padded = {}
    for name, column in rows.items():
        padded[name] = np.full(
            (place.max() + 1, len(owner)), name != "_scored" and column.iloc[0], column.dtype
        )
        padded[name][place, stretch] = column
    location, mean_scale, sd_scale = np.array([(p.location, p.mean_scale, p.sd_scale) for p in priors]).T
    size, count = len(priors), owner.max() + 1

    def parts(x):
        mean, log_sd = location + mean_scale * x[:size], x[size : 2 * size]
        return (
            mean,
            log_sd,
            mean[:, None] + (sd_scale * jnp.exp(log_sd))[:, None] * x[2 * size :].reshape(size, count),
        )

    def scored(free, values, row):
        a, b = agent.policy(free, values, row).factors(agent.chosen(row))
        return jnp.where(row["_scored"], a + jnp.log(b), 0)

    def log_posterior(x):
        _, log_sd, z = parts(x)
        free = tuple(NATURAL[p.transform.name](values)[owner] for p, values in zip(priors, z, strict=True))
        values = jax.vmap(agent.start)(free)
        if model.learn:

            def trial(values, row):
                return jax.vmap(agent.learn)(free, values, row), jax.vmap(scored)(free, values, row)

            terms = jax.lax.scan(trial, values, padded)[1]
        else:
            terms = jax.vmap(lambda row: jax.vmap(scored)(free, values, row))(padded)
        normal = (x[:size] ** 2).sum() + (x[2 * size :] ** 2).sum()
        return terms.sum() - normal / 2 + (log_sd - jnp.exp(2 * log_sd) / 2).sum()

    reported = jax.vmap(jax.vmap(lambda x: jnp.concatenate([part.ravel() for part in parts(x)])))
    return log_posterior, reported


def known_draws(model, fit):
    """cogassay's draws, (draws, size), as `density` lays them out. Those that overflowed are left out."""
    posterior, priors = fit.draws[model.name].posterior, model.parameters
    location, mean_scale, sd_scale = np.array(
        [(p.location, p.mean_scale, p.sd_scale) for p in priors.values()]
    ).T
    mean, sd = (posterior[f"population_{part}"].to_numpy()[0] for part in ("mean", "sd"))
    own = np.stack(
        [p.transform.unconstrained(posterior[name].to_numpy()[0]) for name, p in priors.items()], 1
    )
    standard = ((own - mean[..., None]) / sd[..., None]).reshape(len(own), -1)
    draws = np.hstack([(mean - location) / mean_scale, np.log(sd / sd_scale), standard]).astype(np.float32)
    return draws[np.isfinite(draws).all(axis=1)]


def unfinished(draws, started, seconds):
    """A chain with too few draws gets up to twice its time."""
    if UNAIDED:
        return len(draws) < TUNING + FEWEST or time.perf_counter() - draws[TUNING][0] < seconds
    return time.perf_counter() - started < seconds * (1 if len(draws) >= TUNING + FEWEST else 2)


def warm(prepare):
    """Its result, and the seconds that it takes a new program to trace it and load it from the cache."""
    prepare()
    jax.clear_caches()
    started = time.perf_counter()
    return prepare(), time.perf_counter() - started


def numpyro_draws(log_posterior, starts, seconds):
    """The seconds to get ready; and for each chain, the time and place of every draw."""
    from numpyro.infer.hmc import hmc

    def prepare():
        begin, step = hmc(lambda x: -log_posterior(x), algo="NUTS")
        states = [
            begin(start, TUNING, step_size=0.1, adapt_mass_matrix=UNAIDED, rng_key=jax.random.key(chain))
            for chain, start in enumerate(starts)
        ]

        def advance(state):
            return jax.lax.scan(lambda state, _: (new := step(state), new.z), state, length=CHUNK)

        (advance := jax.jit(advance)).lower(states[0]).compile()
        return advance, states

    def chain(state):
        found = []
        while unfinished(found, started, seconds):
            state, chunk = advance(state)
            found += [(time.perf_counter(), draw) for draw in np.asarray(chunk)]
        return found

    (advance, states), set_up = warm(prepare)
    started = time.perf_counter()
    with ThreadPoolExecutor(CHAINS) as pool:
        return set_up, list(pool.map(chain, states))


def nutpie_draws(log_posterior, starts, seconds):
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

    both, size, found = jax.jit(jax.value_and_grad(log_posterior)), starts.shape[1], []

    def evaluate(x):
        value, gradient = both(x)
        return float(value), np.asarray(gradient, float)

    def keeper(*_):
        found.append(own := [])
        return lambda x: own.append((time.perf_counter(), x.copy())) or {"x": x[:1].copy()}

    _, set_up = warm(lambda: evaluate(starts[0].astype(float)))
    compiled = from_pyfunc(
        size, lambda: evaluate, keeper, [np.dtype(float)], [(1,)], ["x"],
        make_initial_point_fn=lambda seed: starts[seed % CHAINS].astype(float),
    )  # fmt: skip
    running = nutpie.sample(
        compiled, tune=TUNING, draws=20_000, chains=CHAINS, seed=1, progress_bar=False, blocking=False
    )
    started = time.perf_counter()
    while unfinished(min(filter(None, found), key=len, default=[]), started, seconds):
        time.sleep(0.5)
    running.cancel()
    return set_up, list(filter(None, found))


def smallest_ess(draws):
    each = [describe(chain[None])["ess"] for chain in draws]
    crossed = [other[own.nsmallest(SLOWEST).index] for own, other in zip(each, each[::-1], strict=True)]
    return max(describe(draws)["ess"].min(), CHAINS / np.mean(1 / np.array(crossed)))


def main(peer, folder, path, model, seconds, target):
    __import__(peer)
    cogassay.cache_compilation()
    start_up = time.perf_counter() - STARTED
    task, table, settings = pd.read_pickle(path)
    model = cogassay.get_model(task, model)
    log_posterior, reported = density(model, cogassay.Trials(model.task, table, settings))
    known = known_draws(model, cogassay.load(folder))
    centre, scale = known.mean(axis=0), known.std(axis=0)
    sample = {"numpyro": numpyro_draws, "nutpie": nutpie_draws}[peer]
    starts = (known[[0, -1]] - centre) / scale
    if UNAIDED:
        centre, scale, starts = 0, 1, np.random.default_rng(1).uniform(-1, 1, starts.shape).astype(np.float32)
    set_up, chains = sample(lambda x: log_posterior(centre + scale * x), starts, float(seconds))

    count = min(map(len, chains)) - TUNING
    assert count >= 20, f"{peer} needs more time: it made {count} draws after tuning"
    pace = np.mean([(chain[-1][0] - chain[TUNING - 1][0]) / (len(chain) - TUNING) for chain in chains])
    draws = np.array([[draw for _, draw in chain[TUNING : TUNING + count]] for chain in chains])
    ess = float(smallest_ess(np.asarray(reported(centre + scale * draws))))
    warm_up = np.mean([chain[TUNING - 1][0] - chain[0][0] for chain in chains]) if UNAIDED else pace * WARM_UP
    needed = start_up + set_up + warm_up + pace * count * float(target) / ess
    print(json.dumps({"seconds": needed, "ess": ess, "draws": count, "set_up": set_up}))


if __name__ == "__main__":
    main(*sys.argv[1:7])
