"""Puts the app's data back."""

import sqlite3

sqlite3.connect("../seed.sqlite3").backup(sqlite3.connect("../db.sqlite3"))
