from collections import Counter
from itertools import islice

from hypothesis import given
from hypothesis import strategies as st
from online_study import STUDY
from scipy.stats import chisquare

from cogassay.storage.allocation import sequence
from cogassay.study.collecting.enrolment import Randomisation


@given(st.lists(st.integers(1, 3), min_size=2, max_size=4), st.integers(1, 4), st.text())
def test_every_block_holds_the_ratio(shares, repeats, seed):
    ratio, size = {f"arm{at}": share for at, share in enumerate(shares)}, sum(shares) * repeats
    arms = sequence(Randomisation(arms=ratio, blocks=size), seed, "")
    for _ in range(5):
        assert Counter(islice(arms, size)) == {arm: share * repeats for arm, share in ratio.items()}


def test_all_orders_of_a_block_are_equally_likely_and_strata_are_independent():
    plan = Randomisation(arms=["a", "b"], blocks=4)
    pairs = Counter(
        tuple("".join(islice(sequence(plan, str(seed), stratum), 4)) for stratum in "xy")
        for seed in range(3600)
    )
    assert len(pairs) == 36
    assert chisquare(list(pairs.values())).pvalue > 0.001


def test_by_default_the_end_of_a_block_cannot_be_foreseen():
    plan = Randomisation(arms=["a", "b"])
    firsts = [list(islice(sequence(plan, str(seed), ""), 4)).count("a") for seed in range(100)]
    assert set(firsts) == {1, 2, 3}


def test_strata_stay_balanced_through_erasure_and_a_restart(open_lab):
    lab, arms = open_lab(), {}
    for turn in range(4):
        for stratum in [("north", 39), ("north", 40), ("south", 39)]:
            person = lab.enrol(site=stratum[0], age=stratum[1])
            arms.setdefault(stratum, []).append(dict(lab.rows("SELECT id, arm FROM participants"))[person.id])
        person.researcher("/erase", confirmation=person.id)
        lab = open_lab() if turn == 1 else lab
    assert [sorted(block) for block in arms.values()] == [["active", "active", "control", "control"]] * 3


def test_the_study_file_does_not_decide_the_sequence(open_lab):
    seeds = set()
    for name in "ab":
        lab = open_lab(STUDY.replace("[collect]", f'[collect]\ndatabase = "{name}.sqlite"'))
        lab.enrol()
        [(seed,)] = lab.rows("SELECT value FROM secrets WHERE name = 'allocation'")
        assert seed not in lab.ask().text + "".join(lab.export().values())
        seeds.add(seed)
    assert len(seeds) == 2
