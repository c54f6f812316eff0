"""A task's page, its files, and the two calls that the page makes."""

import mimetypes
from pathlib import Path

from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader
from pydantic import ValidationError

from cogassay.server.playing.dealer import ANSWER, IMPOSSIBLE, Dealer
from cogassay.server.playing.wording import screen_of, wording
from cogassay.server.turn import Turn
from cogassay.tasks.catalogue import get_task

STATIC = Path(__file__).with_name("static")
TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
SERVED = {  # of the files in a screen's folder
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".webp": "image/webp",
}

router = APIRouter(prefix="/s/{link}/tasks/{name}")


def install(app: FastAPI) -> None:
    """The app's state must hold `database`, and `admit(link, name)`, which gives a Turn or refuses."""
    for ending, kind in SERVED.items():
        mimetypes.add_type(
            kind, ending
        )  # Windows' registry may say otherwise, and browsers would refuse them
    app.state.dealer = Dealer()
    app.include_router(router)
    app.mount("/playing", StaticFiles(directory=STATIC))


def _turn(request: Request) -> Turn:
    return request.app.state.admit(request.path_params["link"], request.path_params["name"])


@router.get("")
def page(request: Request) -> HTMLResponse:
    turn = _turn(request)
    setup = {"words": wording(get_task(turn.task), turn.wording), "back": turn.back}
    template = TEMPLATES.get_template("task.html")
    return HTMLResponse(template.render(setup=setup, language=turn.language, here=request.url.path))


@router.get("/screen/{file}")
def screen_file(request: Request, file: str) -> FileResponse:
    for path in screen_of(get_task(_turn(request).task)).folder.iterdir():
        if path.name == file and path.suffix in SERVED:
            return FileResponse(path, headers={"cache-control": "no-store"})  # its address holds the link
    raise HTTPException(404)


@router.get("/scene")
async def scene(request: Request) -> JSONResponse:
    turn, state = _turn(request), request.app.state
    with state.database.transaction() as db:
        return JSONResponse(state.dealer.current(db, turn))


@router.post("/answer")
async def answer(request: Request) -> JSONResponse:
    body = await request.body()  # first, so that nobody can be withdrawn between admission and saving
    turn, state = _turn(request), request.app.state
    try:
        given = ANSWER.validate_json(body, strict=True)
    except ValidationError:
        raise HTTPException(IMPOSSIBLE, "That is not an answer.") from None
    with state.database.transaction() as db:
        return JSONResponse(state.dealer.answer(db, turn, given))
