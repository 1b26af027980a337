"""Adds the command to the package, where that can be done.

scripts/wheel names a finished folder and its platform. Otherwise Go builds the command, if
it and the repository are there. Without the command the package looks for one on PATH.
"""

import os
import pathlib
import shutil
import subprocess
import sys
import sysconfig

from setuptools import setup
from setuptools.command.build import build

REPOSITORY = pathlib.Path(__file__).resolve().parent.parent.parent
BUNDLE = os.environ.get("CUGL_WHEEL_BUNDLE")
COMPILES = bool(shutil.which("go")) and (REPOSITORY / "cmd" / "cugl").is_dir()


class Build(build):  # type: ignore[misc]
    def run(self) -> None:
        folder = pathlib.Path(self.build_lib, "cugl", "bundle").resolve()
        shutil.rmtree(folder, ignore_errors=True)
        if BUNDLE:
            shutil.copytree(BUNDLE, folder)
        elif COMPILES:
            command = ["go", "build", "-trimpath", "-ldflags=-s -w", "-o", str(folder / "cugl")]
            if subprocess.call([*command, "./cmd/cugl"], cwd=REPOSITORY):
                print("The command could not be built, and is left out.", file=sys.stderr)
        if (folder / "cugl").exists():
            self.distribution.scripts = ["scripts/cugl"]
        super().run()


platform = os.environ.get("CUGL_WHEEL_PLATFORM", sysconfig.get_platform())
setup(cmdclass={"build": Build},
      options={"bdist_wheel": {"plat_name": platform}} if BUNDLE or COMPILES else {})
