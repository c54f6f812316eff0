"""Puts the pinned jsPsych into the package as it is built. Without npm, only the browser tasks are lost."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HOME = Path("src/cogassay/server/playing/static/jspsych")
NPM_CI = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0"]


class JsPsychHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        pinned = json.loads((root / "package.json").read_text(encoding="utf-8"))["dependencies"]["jspsych"]
        banner = f"/*! jsPsych {pinned}, copyright Joshua R. de Leeuw. See LICENSES.txt. */\n"
        script = root / HOME / "jspsych.js"
        build_data["artifacts"].append(f"/{HOME.as_posix()}/")
        if script.is_file() and script.read_text(encoding="utf-8").startswith(banner):
            return
        try:
            code, licences = fetch(root)
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"Building without the browser tasks, as npm gave no jsPsych: {error}")
            return
        script.parent.mkdir(exist_ok=True)
        script.with_name("LICENSES.txt").write_text(licences, encoding="utf-8")
        script.write_text(banner + code, encoding="utf-8")


def fetch(root: Path) -> tuple[str, str]:
    """jsPsych's script, and the licences of what it holds."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("package.json", "package-lock.json"):
            shutil.copy(root / name, folder)
        subprocess.run([shutil.which("npm") or "npm", *NPM_CI], cwd=folder, check=True, timeout=60)
        modules = Path(folder, "node_modules")
        code = (modules / "jspsych/dist/index.browser.min.js").read_text(encoding="utf-8")
        licences = "\n\n".join(licence(path.parent) for path in sorted(modules.glob("*/package.json")))
    return re.sub(r"//# sourceMappingURL=.*", "", code), licences  # that line names a third party's server


def licence(package: Path) -> str:
    about = json.loads((package / "package.json").read_text(encoding="utf-8"))
    author = about["author"]["name"] if isinstance(about["author"], dict) else about["author"]
    texts = [path.read_text(encoding="utf-8") for path in package.glob("[Ll][Ii][Cc][Ee][Nn]*")]
    return "\n\n".join([f"== {about['name']} {about['version']}, by {author}: {about['license']}", *texts])
