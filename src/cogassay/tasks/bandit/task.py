"""The four-armed bandit's table and settings."""

from cogassay.modelling.settings import Setting
from cogassay.modelling.task import Column, Task
from cogassay.tasks.bandit.checks import complete
from cogassay.tasks.bandit.design import ARMS, SCHEDULE, design
from cogassay.tasks.bandit.flags import flag
from cogassay.tasks.bandit.replay import replay
from cogassay.tasks.bandit.screen.script import screen
from cogassay.tasks.bandit.signature import signature
from cogassay.tasks.bandit.summaries import summarise

task = Task(
    name="bandit",
    about="Four arms whose chances of reward and punishment drift; also the Iowa Gambling Task",
    columns=(
        Column("choice", "response", values=ARMS, about="The arm chosen"),
        Column("gain", "outcome", "amount", about="The amount won"),
        Column("loss", "outcome", "loss", about="The amount lost, with either sign"),
        *(Column(name, "note", required=False, about="The arm's chance on this trial") for name in SCHEDULE),
    ),
    settings=(
        Setting(
            "schedule",
            str,
            "columns",
            "Where a real study's schedule is found",
            ("columns", "decks", "walks"),
        ),
        Setting("trials", int, 200, "Design: trials in a session", within=(1, 5000)),
        Setting("lowest_probability", float, 0.0, "Design: the random walks' lower bound", within=(0, 1)),
        Setting("highest_probability", float, 0.5, "Design: the random walks' upper bound", within=(0, 1)),
        Setting("walk_step", float, 0.04, "Design: the SD of one step of a random walk", within=(0, 1)),
    ),
    design=design,
    complete=complete,
    summarise=summarise,
    flag=flag,
    signature=signature,
    replay=replay,
    screen=screen,
)
