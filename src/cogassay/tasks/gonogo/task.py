"""The go/no-go task's table and settings."""

from cogassay.modelling.settings import Setting
from cogassay.modelling.task import Column, Task
from cogassay.tasks.gonogo.checks import complete
from cogassay.tasks.gonogo.conditions import CONDITIONS
from cogassay.tasks.gonogo.design import design, with_trials
from cogassay.tasks.gonogo.replay import replay
from cogassay.tasks.gonogo.screen.script import screen
from cogassay.tasks.gonogo.signature import signature
from cogassay.tasks.gonogo.summaries import flag, summarise

task = Task(
    name="gonogo",
    about="Press or withhold, to win or to avoid losing",
    columns=(
        Column("cue", "note", "label", about="The picture shown"),
        Column("go", "response", values=(0, 1), aliases=("keyPressed",), about="1 if the key was pressed"),
        Column("outcome", "outcome", "amount", about="The amount won (positive) or lost (negative)"),
        Column("condition", "note", "label", CONDITIONS, required=False, about="What the cue calls for"),
    ),
    settings=(
        Setting("new_cues_each_block", bool, None, "Whether a label in another block is a new picture"),
        Setting("check_outcomes", bool, True, "Refuse outcomes that do not look like wins, losses and 0"),
        Setting("blocks", int, 3, "Design: blocks in a session", within=(1, 20)),
        Setting("cues", int, 4, "Design: new cues in each block", choices=tuple(range(4, 41, 4))),
        Setting("showings", int, 15, "Design: showings of each cue", within=(1, 200)),
        Setting("validity", float, 0.9, "Design: the share of feedback that is congruent", within=(0.5, 1)),
        Setting("sequence", int, 1, "Design: which fixed sequence everybody sees", within=(0, 1e9)),
    ),
    design=design,
    learned_apart="cue",
    unit=lambda amounts: float(amounts.max()),
    complete=complete,
    summarise=summarise,
    flag=flag,
    signature=signature,
    replay=replay,
    screen=screen,
    with_trials=with_trials,
)
