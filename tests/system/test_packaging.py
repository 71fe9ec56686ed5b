import subprocess
import sys
import zipfile

from tests.servers import until
from tests.system.product import ROOT
from triage.vocabulary import Category, Status


def test_a_wheel_runs_the_whole_demo_outside_the_checkout_without_a_network(make_site, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    nowhere = "http://127.0.0.1:9"
    site = make_site(PYTHONPATH=str(tmp_path / "installed"), GITHUB_API_URL=nowhere, GITHUB_SERVER_URL=nowhere)
    site.program = [sys.executable, "-c", "from triage.cli import main; main()"]
    site.up("--demo")
    until(lambda: {item["status"] for item in site.items()} == set(Status))
    until(lambda: {item["category"] for item in site.items()} == set(Category))
    assert "Sample data" in site.get("/").text
    assert site.get("/static/base.css").ok
    assert [path.name for path in (site.folder / "data").iterdir()] == ["demo"]
