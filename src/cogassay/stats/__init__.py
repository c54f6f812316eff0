"""Clinical statistics and questionnaire scoring. See docs/statistics.md and docs/questionnaires.md."""

from cogassay.false_discovery import fdr
from cogassay.stats.analysis_of_variance import anova
from cogassay.stats.association import chi_square, correlation
from cogassay.stats.baseline import baseline_table, compare_completers
from cogassay.stats.bayes import bayes_factor_r, bayes_factor_t, evidence_label
from cogassay.stats.differences import compare, rank_test, t_test
from cogassay.stats.factors import FactorModel, cfa
from cogassay.stats.imputation import impute
from cogassay.stats.keys import Key, read_keys
from cogassay.stats.linear_regression import regression
from cogassay.stats.mediation_paths import mediation
from cogassay.stats.mixed import mixed_model
from cogassay.stats.normality import lilliefors
from cogassay.stats.outliers import Outliers, remove_outliers
from cogassay.stats.pairwise import post_hoc
from cogassay.stats.pooling import Pooled, pool, rubin
from cogassay.stats.power import analytic_power, detectable_effect, required_n
from cogassay.stats.questionnaires import score, score_items
from cogassay.stats.reliability import cronbach_alpha, icc
from cogassay.stats.result import Finding, Result
from cogassay.stats.trials import consort, trial_population

__all__ = [
    "FactorModel",
    "Finding",
    "Key",
    "Outliers",
    "Pooled",
    "Result",
    "analytic_power",
    "anova",
    "baseline_table",
    "bayes_factor_r",
    "bayes_factor_t",
    "cfa",
    "chi_square",
    "compare",
    "compare_completers",
    "consort",
    "correlation",
    "cronbach_alpha",
    "detectable_effect",
    "evidence_label",
    "fdr",
    "icc",
    "impute",
    "lilliefors",
    "mediation",
    "mixed_model",
    "pool",
    "post_hoc",
    "rank_test",
    "read_keys",
    "regression",
    "remove_outliers",
    "required_n",
    "rubin",
    "score",
    "score_items",
    "t_test",
    "trial_population",
]
