"""The pruning task's table and settings."""

from cogassay.modelling.settings import Setting
from cogassay.modelling.task import Column, Task
from cogassay.tasks.pruning.checks import complete
from cogassay.tasks.pruning.design import design
from cogassay.tasks.pruning.maze import MOST_MOVES
from cogassay.tasks.pruning.replay import replay
from cogassay.tasks.pruning.screen.script import screen
from cogassay.tasks.pruning.signature import signature
from cogassay.tasks.pruning.summaries import flag, summarise

task = Task(
    name="pruning",
    about="Plan up to eight moves through a maze with large losses",
    columns=(
        Column("state", "offer", values=(1, 2, 3, 4, 5, 6), about="Where the move starts"),
        Column("moves_left", "offer", values=tuple(range(1, MOST_MOVES + 1)), about="This move included"),
        Column("action", "response", values=(1, 2), about="The move made"),
        Column("reward", "outcome", required=False, about="The move's points, checked against the maze"),
        Column("moves_made", "offer", required=False, about="Derived: earlier moves in this trial"),
        Column("large_losses", "offer", required=False, about="Derived: large losses among them"),
        Column("plan_ahead", "note", values=(0, 1), required=False, about="1 if entered before being shown"),
    ),
    settings=(
        Setting("large_loss", float, 140.0, "The size of the large loss", within=(21, 1000)),
        Setting(
            "choice_rule", str, "move", "A softmax over each move, or over whole paths", ("move", "sequence")
        ),
        Setting("trials", int, 48, "Design: trials in a session, training included", within=(1, 1000)),
        Setting("training_trials", int, 24, "Design: how many come first as training", within=(0, 999)),
    ),
    design=design,
    countdown="moves_left",
    complete=complete,
    summarise=summarise,
    flag=flag,
    signature=signature,
    replay=replay,
    screen=screen,
)
