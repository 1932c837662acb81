"""The staff's side of the lab: release, grading and reports. Students never get this package."""

from autograder._released import MOVED as _MOVED
from w2vlab._support.moved import keep_importable as _keep_importable

_keep_importable(_MOVED)
