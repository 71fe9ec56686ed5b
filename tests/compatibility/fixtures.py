"""Read the folders of fixtures, one for each release."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from tests.servers import postgres_folder

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/interfaces.json"))


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def load_database(release, site):
    """Give the site the database that the release wrote, of the kind that the site is set up for."""
    url = site.env.get("DATABASE_URL")
    dump = (release / ("postgresql.sql" if url else "sqlite.sql")).read_text()
    sql = re.sub(r"<hex of (\S+)>", lambda match: (release / match[1]).read_bytes().hex(), dump)
    if url:
        psql(url, sql)
    else:
        (site.folder / "data").mkdir(exist_ok=True)
        with closing(sqlite3.connect(site.folder / "data/triage.sqlite3")) as database:
            database.executescript(sql)


def psql(url, sql):
    command = [postgres_folder() / "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", url]
    subprocess.run(command, input=sql, text=True, check=True, stdout=subprocess.DEVNULL)


def trimmed_to(old, new):
    """Return `new` without the keys that `old` lacks, at any depth, since a later release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: trimmed_to(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [trimmed_to(*pair) for pair in zip(old, new, strict=True)]
    return new
