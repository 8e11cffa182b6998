"""Holds if the group that the task is named for has gone, and no other has."""

import sqlite3
import sys

names = [name for (name,) in sqlite3.connect("../db.sqlite3").execute("SELECT name FROM auth_group")]
assert sys.argv[1] not in names, "the group is still there"
assert len(names) == 6, "another group has gone"
