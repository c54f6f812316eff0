"""Commands that run a study in participants' browsers."""

import contextlib
import ipaddress
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from cogassay.cli.options import StudyFile
from cogassay.errors import InputError


@contextlib.contextmanager
def collect_extra() -> Iterator[None]:
    """Around the imports that need it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the collect extra ({error.name} is missing). In cogassay's folder, run: "
            'pip install ".[collect]"'
        ) from None


def serve(
    study: StudyFile,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    host: Annotated[str, typer.Option(help="By default, only this computer can connect.")] = "127.0.0.1",
) -> None:
    """Run a study in participants' browsers, and keep its data beside the study file."""
    with collect_extra():
        from cogassay.server import serving
        from cogassay.server.app import create_app
        from cogassay.server.researcher.access import ROOT, key_path
    from cogassay.study.file import read_study

    opened = read_study(study)
    with serving.listen(host, port) as listener:
        app = create_app(opened)
        print(f"The researcher's page is {serving.address_of(listener)}{ROOT}")
        print(f"Give any user name, and as the password the key in {key_path(opened)}")
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            print(
                "Warning: other computers can connect, unencrypted. Participants need HTTPS in front of this."
            )
        print("Ctrl-C stops the server.", flush=True)
        with contextlib.suppress(KeyboardInterrupt):
            serving.run(app, listener)


def wording(study: StudyFile) -> None:
    """Draft a study's wording file, with all that participants read, to fill in or translate."""
    with collect_extra():
        from cogassay.server.playing import default_wording
        from cogassay.study.collecting.draft import draft_wording
    from cogassay.study.collecting.script import wording_path
    from cogassay.study.file import read_study
    from cogassay.study.protocol import protocol_of
    from cogassay.tables import write_folder

    opened = read_study(study)
    if (path := wording_path(opened)).exists():
        raise InputError(f"{path} exists. Move it away to get a new draft.")
    tasks = {name: default_wording(opened.tasks[name].task) for name in protocol_of(opened).used("tasks")}
    write_folder(path.parent, {path.name: draft_wording(opened, tasks)})
    print(f"Fill in {path}, then run `cogassay serve {study}`.")


def backup(study: StudyFile, out: Annotated[Path, typer.Option(help="A new file for the copy.")]) -> None:
    """Copy all that a study has collected into one file, even while its server runs."""
    from cogassay.storage.backup import back_up
    from cogassay.study.file import read_study
    from cogassay.study.protocol import protocol_of

    opened = read_study(study)
    back_up(protocol_of(opened).database_for(opened), out)
    print(
        f"The backup is {out}. It holds participants' links and answers, so keep it as safe as the original."
    )


COMMANDS = (wording, serve, backup)
