"""The staff's side of the lab: release, grading and reports. Students never get this package."""

import os
import sysconfig

# nbgrader runs `alembic` by name to create a gradebook, and nobody has activated our environment.
if (_scripts := sysconfig.get_path("scripts")) not in os.environ.get("PATH", "").split(os.pathsep):
    os.environ["PATH"] = os.pathsep.join([_scripts, os.environ.get("PATH", os.defpath)])
