"""The `stlsmith` settings section, which also serves as the initialization options."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class LearnSettings:
    timeout: float = 30.0


@dataclass(frozen=True)
class Settings:
    model_path: str = ""
    ghost_text: bool = True
    learn: LearnSettings = LearnSettings()
    client_commands: bool = False  # the client implements `stlsmith.showPlot` and its kin

    def model_folder(self, root: Path | None) -> Path | None:
        """None means the shipped model. A relative path starts at the workspace's root."""
        return (root or Path()) / Path(self.model_path).expanduser() if self.model_path.strip() else None
