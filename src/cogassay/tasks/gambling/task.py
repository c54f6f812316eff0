"""The gambling task's table and settings."""

from cogassay.modelling.settings import Setting
from cogassay.modelling.task import Column, Task
from cogassay.tasks.gambling.checks import complete
from cogassay.tasks.gambling.design import design, with_trials
from cogassay.tasks.gambling.replay import replay
from cogassay.tasks.gambling.screen.script import screen
from cogassay.tasks.gambling.signature import signature
from cogassay.tasks.gambling.summaries import flag, summarise

task = Task(
    name="gambling",
    about="A 50/50 gamble or a sure amount, without feedback",
    columns=(
        Column("gain", "offer", "amount", about="What the gamble may win"),
        Column("loss", "offer", "loss", about="What the gamble may lose, with either sign"),
        Column("sure", "offer", "amount", aliases=("cert",), about="The sure amount"),
        Column("gamble", "response", values=(0, 1), about="1 if the gamble was taken"),
        Column("phase", "note", values=(1, 2), required=False, about="1: staircases; 2: calibrated offers"),
    ),
    settings=(
        Setting("score_phase_one", bool, True, "Score the staircases too; false scores phase two alone"),
        Setting("mixed_staircase_trials", int, 50, "Design: mixed trials in phase one", within=(2, 1000)),
        Setting("gain_only_staircase_trials", int, 40, "Design: its gain-only trials", within=(2, 1000)),
        Setting("smallest_sure", int, 2, "Design: the smallest sure amount in phase two", within=(1, 30)),
        Setting("largest_sure", int, 8, "Design: the largest sure amount in phase two", within=(1, 30)),
        Setting("smallest_gain", int, 1, "Design: no gain in phase two is below this", within=(1, 30)),
    ),
    design=design,
    complete=complete,
    summarise=summarise,
    flag=flag,
    signature=signature,
    replay=replay,
    screen=screen,
    with_trials=with_trials,
)
