"""The tasks in the participant's browser."""

from cogassay.server.playing.readiness import check
from cogassay.server.playing.routes import install
from cogassay.server.playing.wording import default_wording

__all__ = ["check", "default_wording", "install"]
