"""The build backend of the repository's root: setuptools, in this folder."""

import os

from setuptools.build_meta import *  # noqa: F401, F403

os.chdir(os.path.dirname(os.path.abspath(__file__)))
