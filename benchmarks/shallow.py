"""How closely a source configured as `shallow` agrees with the same source and a full mirror.

    python -m benchmarks.shallow STANDIN THREADS --repo ROCm/hip --clone ROCm/hip=GIT_DIR

STANDIN is the stand-in's `serve` script, and THREADS a corpus folder's threads. Options that this script does not know
go to the stand-in. The repository is one of the default sources, and is synced into two new data folders.
"""

import argparse
import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.sync import MANAGE, TOKEN, measure, standin
from triage.sources import DEFAULT_SOURCES

PLACE_KEYS = ("repo", "path", "section", "start_line", "end_line")
RESULTS = """
    SELECT number, category, locations_json, text_fix_json, tag FROM triage_item AS item
    JOIN triage_analysis AS analysis ON analysis.item_id = item.id
    LEFT JOIN triage_shipment AS shipment ON shipment.item_id = item.id
"""
PASSAGES = "SELECT key, changed_commit, ask FROM triage_passage WHERE changed_commit != '' OR ask != '[]'"


def sync(url: str, repo: str, folder: Path, shallow: bool) -> dict[str, dict]:
    """Sync the repository, and return each kind of result by item or passage."""
    folder.mkdir()
    line = f'repo = "{repo}"\n'
    sources = folder / "sources.toml"
    sources.write_text(DEFAULT_SOURCES.read_text().replace(line, f"{line}shallow = {str(shallow).lower()}\n"))
    environment = os.environ | {"GITHUB_API_URL": url, "GITHUB_SERVER_URL": url, "GITHUB_TOKEN": TOKEN}
    environment |= {"TRIAGE_DATA_DIR": str(folder), "TRIAGE_SOURCES": str(sources)}
    environment |= {"DATABASE_URL": "", "REDIS_URL": "", "TRIAGE_DEMO": ""}
    run = measure(url, [[sys.executable, str(MANAGE), "sync", "--repo", repo]], environment)
    size = sum(path.stat().st_size for path in folder.glob("mirrors/**/*"))
    print(f"{folder.name:8} {run}  mirror {size / 1e6:.0f} MB", flush=True)
    with closing(sqlite3.connect(folder / "triage.sqlite3")) as database:
        rows, passages = database.execute(RESULTS).fetchall(), database.execute(PASSAGES).fetchall()
    places = {number: json.loads(locations) for number, _, locations, *_ in rows}
    return {
        "category": {number: category for number, category, *_ in rows},
        "first place": {number: [found[0][key] for key in PLACE_KEYS] for number, found in places.items() if found},
        "probably fixed": {number: fix for number, _, _, fix, _ in rows if fix and json.loads(fix)},
        "release": {number: tag for number, *_, tag in rows if tag is not None},
        "last change": {key: commit for key, commit, _ in passages if commit},
        "who to ask": {key: [contact["name"] for contact in json.loads(ask)] for key, _, ask in passages},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("standin", type=Path)
    parser.add_argument("threads", type=Path)
    parser.add_argument("--repo", metavar="OWNER/NAME", required=True)
    arguments, options = parser.parse_known_args()
    with (
        standin(arguments.standin, [*options, "--threads", str(arguments.threads)]) as url,
        tempfile.TemporaryDirectory() as folder,
    ):
        full = sync(url, arguments.repo, Path(folder, "full"), shallow=False)
        shallow = sync(url, arguments.repo, Path(folder, "shallow"), shallow=True)
    for kind, expected in full.items():
        keys = expected.keys() | shallow[kind].keys()
        differing = sorted(key for key in keys if expected.get(key) != shallow[kind].get(key))
        same = len(keys) - len(differing)
        print(f"{kind:15} the same for {same:,} of {len(keys):,} ({same / max(len(keys), 1):.1%})", *differing[:10])


if __name__ == "__main__":
    main()
