import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import binomtest, norm
from statsmodels.stats.oneway import anova_oneway

from cogassay import stats
from cogassay.errors import InputError
from cogassay.stats.pooling import MOST_DF


def test_rubins_rules_by_hand():
    # Within 1, between 1, so the total is 7/3 and 4/7 of it is due to missing data.
    assert stats.rubin([1, 2, 3], [1, 1, 1]).df == pytest.approx(2 * (7 / 4) ** 2)
    small = stats.rubin([1, 2, 3], [1, 1, 1], df=10)
    assert (small.estimate, small.se) == pytest.approx((2, np.sqrt(7 / 3)))
    assert 1 / small.df == pytest.approx(8 / 49 + 1 / (11 / 13 * 10 * 3 / 7))
    assert stats.rubin([2, 2], [1, 1]).p == pytest.approx(2 * norm.sf(2))


def test_the_three_populations(people):
    options = {"baseline": "before", "auxiliary": ["age", "sex"], "imputations": 3}
    expected = {"complete-case": people.after.count(), "mitt": people.before.count(), "itt": len(people)}
    for population, n in expected.items():
        tables = stats.trial_population(people, population, ["arm", "after"], **options)
        assert stats.pool(stats.t_test, tables, "after", "arm").n == n


def test_imputation_fills_only_the_gaps_with_values_that_occur(people):
    people.loc[::9, "group"] = ""
    columns = ["group", "sex", "age", "after"]
    first, second = stats.impute(people, columns, imputations=2, seed=4)
    seen = people.replace("", np.nan)
    pd.testing.assert_frame_equal(first.where(seen.notna()), seen)
    assert all(first[name].isin(seen[name].dropna()).all() for name in columns)
    assert first.equals(stats.impute(people, columns, imputations=2, seed=4)[0])
    assert not first.equals(second)


def test_imputation_undoes_drop_out_that_depends_on_baseline():
    rng = np.random.default_rng(0)
    before = rng.normal(size=1500)
    after = before + rng.normal(size=1500)
    severity = pd.cut(after, [-np.inf, -1, 1, np.inf], labels=["low", "middle", "high"])
    table = pd.DataFrame({"before": before, "after": after, "severity": severity})
    table.loc[rng.random(1500) < norm.cdf(before - 0.5), ["after", "severity"]] = np.nan
    assert stats.t_test(table, "after", against=after.mean()).finding().p < 1e-6
    tables = stats.impute(table, ["before", "after"], imputations=10, iterations=1)
    assert stats.pool(stats.t_test, tables, "after", against=after.mean()).finding().p > 0.01
    tables = stats.impute(table, ["before", "severity"], imputations=10, iterations=1)
    high = [(filled.severity == "high").mean() for filled in (table.dropna(), pd.concat(tables))]
    assert abs(high[1] - (after > 1).mean()) < abs(high[0] - (after > 1).mean()) / 3


@pytest.mark.parametrize("missing", ["y", "x"])
def test_crossed_imputation_keeps_an_interaction_that_main_effects_weaken(missing):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"arm": rng.choice(["a", "b"], 1000), "x": rng.normal(size=1000)})
    table["y"] = (table["arm"] == "b") * table["x"] + rng.normal(0, 0.7, 1000)
    whole = smf.ols("y ~ arm * x", table).fit().params["arm[T.b]:x"]
    table.loc[rng.random(1000) < 0.4, missing] = np.nan

    def interaction(crossed):
        tables = stats.impute(table, list(table), crossed=crossed, imputations=10, iterations=1)
        return stats.pool(stats.regression, tables, "y ~ arm * x").finding("arm[T.b]:x").estimate

    assert interaction([]) < whole - 0.1
    assert interaction(list(table)) == pytest.approx(whole, abs=0.1)


@pytest.mark.parametrize(("a", "b"), [(0, 1), (1.5, 0)])
def test_pooled_mediation_holds_its_level_when_one_path_is_zero(a, b):
    rng, studies, rejected = np.random.default_rng(0), 80, 0
    for seed in range(studies):
        arm = np.repeat([0, 1], [23, 37])
        bias = a * arm + rng.normal(size=60)
        change = np.where(rng.random(60) < 0.3, np.nan, b * bias + 0.5 * arm + rng.normal(size=60))
        table = pd.DataFrame({"arm": arm, "bias": bias, "change": change})
        tables = stats.impute(table, list(table), imputations=3, iterations=1, seed=seed)
        result = stats.pool(stats.mediation, tables, "arm", "bias", "change", resamples=100)
        assert result.finding("indirect").p == max(result.finding("a").p, result.finding("b").p)
        rejected += result.finding("indirect").p < 0.05
    assert binomtest(rejected, studies, 0.05, alternative="greater").pvalue > 0.01


def test_the_pooled_indirect_interval_carries_the_spread_between_tables(imputed):
    singles = [stats.mediation(table, "arm", "bias", "after").finding("indirect") for table in imputed]
    pooled = stats.pool(stats.mediation, imputed, "arm", "bias", "after").finding("indirect")
    estimates, errors = np.array([(single.estimate, single.se) for single in singles]).T
    assert pooled.estimate == pytest.approx(estimates.mean())
    assert pooled.se**2 == pytest.approx((errors**2).mean() + estimates.var(), rel=0.02)


def test_post_hoc_tests_are_adjusted_after_pooling(imputed):
    table = stats.pool(stats.post_hoc, imputed, "before", "group", adjust="bonferroni").table
    plain = stats.pool(stats.regression, imputed, "before ~ group").finding("group[T.depressed]")
    assert table["p_unadjusted"][0] == pytest.approx(plain.p)
    assert table["p"].to_numpy() == pytest.approx(np.minimum(6 * table["p_unadjusted"], 1))


def test_pooling_identical_tables_changes_no_estimate_or_omnibus_test(visits):
    for analysis in (
        lambda table: stats.mixed_model(table, "accuracy ~ arm * condition"),
        lambda table: stats.anova(table, "accuracy", "arm", within="condition"),
    ):
        single, pooled = analysis(visits), stats.pool(analysis, [visits, visits])
        assert pooled.finding("arm").se == pytest.approx(single.finding("arm").se)
        assert pooled.finding("arm:condition").p == pytest.approx(single.finding("arm:condition").p)


def test_tables_that_barely_differ_keep_their_omnibus_p(people):
    tables = [people.assign(before=people.before + nudge * people.untied) for nudge in (0, 5e-4)]
    pooled = stats.pool(stats.anova, tables, "before", "group").finding()
    assert pooled.df == MOST_DF
    assert pooled.p == pytest.approx(stats.anova(people, "before", "group").finding().p, rel=1e-2)


def test_what_cannot_be_pooled_or_imputed_is_refused(people, visits, imputed):
    changed = people.assign(change=people.after - people.before)
    for message, request in {
        "no standard error": lambda: stats.pool(stats.rank_test, imputed, "after", "arm"),
        "factor analysis cannot": lambda: stats.pool(stats.cfa, [people] * 2, {"mood": ["q1", "q2", "q3"]}),
        "same test, terms and number": lambda: stats.pool(
            stats.t_test, [people, people[:50]], "after", "arm"
        ),
        "not one data frame": lambda: stats.pool(stats.t_test, people, "after", "arm"),
        "'change' is collinear": lambda: stats.impute(changed, ["before", "after", "change"]),
        "one row a participant": lambda: stats.impute(visits, ["accuracy", "age"]),
        "too few to impute": lambda: stats.impute(people[:6], ["after", "age"]),
        "needs the `baseline`": lambda: stats.trial_population(people, "mitt", "after"),
    }.items():
        with pytest.raises(InputError, match=message):
            request()


def test_the_baseline_table(people):
    result = stats.baseline_table(people.assign(site="London"), "arm", ["age", "sex", "site"])
    active = people[people.arm == "active"]
    assert result.details["summary"]["active (n = 38)"].to_list()[:2] == [
        f"{active.age.mean():.2f} ({active.age.std():.2f})",
        f"{(active.sex == 'f').sum()} ({(active.sex == 'f').sum() / active.sex.count():.0%})",
    ]
    assert result.finding("age").p == stats.t_test(people, "age", "arm").finding().p
    assert result.finding("sex").p == stats.chi_square(people, "sex", "arm").finding().p
    assert result.details["summary"]["p"].iloc[-1] == "not tested"
    assert "'site' is constant" in result.warnings[0]
    known = people.dropna(subset=["age", "group"])
    assert stats.baseline_table(people, "group", "age").finding().p == pytest.approx(
        anova_oneway(known["age"], known["group"]).pvalue
    )


def test_completers_against_drop_outs(people):
    found = stats.compare_completers(people, "after", ["before", "arm"]).finding("before")
    gone = people.after.isna()
    assert found.estimate == pytest.approx(people.before[gone].mean() - people.before[~gone].mean())


def test_consort_counts():
    table = pd.DataFrame(
        [
            (None, None, False, None, "ineligible"),
            ("", None, False, None, None),
            ("active", 1, True, 0, None),
            ("active", 1, False, 3, None),
            ("active", 2, False, None, "moved"),
            ("control", None, False, None, "withdrew"),
            ("control", 0, True, None, None),
        ],
        columns=["arm", "baseline", "came", "final", "why"],
    )
    counts = stats.consort(
        table, "arm", {"baseline": "baseline", "visit": "came", "end": "final"}, reason="why"
    )
    assert sorted(map(tuple, counts[counts.arm != "control"].to_numpy())) == sorted(
        [
            ("enrolment", "all", "assessed", "", 7),
            ("enrolment", "all", "excluded", "ineligible", 1),
            ("enrolment", "all", "excluded", "not recorded", 1),
            ("allocation", "active", "randomised", "", 3),
            ("baseline", "active", "seen", "", 3),
            ("visit", "active", "seen", "", 1),
            ("visit", "active", "missed", "", 1),
            ("visit", "active", "left", "moved", 1),
            ("end", "active", "seen", "", 2),
        ]
    )
    left = counts[(counts.arm == "control") & (counts.status == "left")]
    assert left[["stage", "reason"]].values.tolist() == [["baseline", "withdrew"], ["end", "not recorded"]]
