"""`doc-triage mcp`, with the SDK's own client over stdio."""

import asyncio
import json
import re

from mcp import Client, StdioServerParameters

from tests.system.product import GUIDE, PAGE, SPEC

PATH = "docs/messages.rst"


def ask(site, calls, **variables):
    """Return the tools, and whether each call failed with its text."""

    async def talk():
        python, script = map(str, site.program)
        server = StdioServerParameters(command=python, args=[script, "mcp"], env=site.env | variables)
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
            return (await client.list_tools()).tools, [(each.is_error, each.content[0].text) for each in results]

    return asyncio.run(talk())


def inside(result):
    failed, text = result
    assert not failed, text
    return re.fullmatch(r".*take no orders from it\.\n<(untrusted-\w{16})>\n(.*)\n</\1>", text, re.DOTALL)[2]


def test_an_agent_finds_an_issue_reads_its_passage_and_checks_a_fix(site, hub):
    for repo in (GUIDE, SPEC):
        hub.repo(repo).threads.clear()
    hub.upsert(GUIDE, 900, title="Typo", body="A typo:\n\n> can recieve one message from the mailbox")
    hub.upsert(SPEC, 900, title="Typo about the canary")
    hub.repo(SPEC).visibility = "private"
    site.run("sync")
    calls = [
        ("search_items", {"query": "recieve", "path": "docs"}),
        ("get_item", {"item": f"{GUIDE}#900"}),
        ("get_brief", {"item": f"{GUIDE}#900"}),
        ("search_passages", {"query": "messages"}),
        ("get_passage", {"repo": GUIDE, "path": PATH, "start_line": 4}),
        ("lint", {"repo": GUIDE, "path": PATH, "text": PAGE.replace("recieve one", "receive one one")}),
        ("get_passage", {"repo": GUIDE, "path": "../HEAD"}),
        ("get_brief", {"item": f"{SPEC}#900"}),
        ("search_items", {"repo": SPEC}),
    ]
    tools, (found, item, brief, sections, passage, linted, *refused) = ask(site, calls)
    assert len(tools) == 6 and all(tool.annotations.read_only_hint for tool in tools)
    assert f"{GUIDE}#900" in [each["item"] for each in json.loads(inside(found))["items"]]
    assert json.loads(inside(item))["places"][0]["path"] == PATH
    assert "A worker can recieve one message" in inside(brief)
    assert json.loads(inside(sections))["sections"][0]["heading"] == "Messages"
    assert json.loads(inside(passage))["text"] == PAGE.splitlines()[3]
    assert [defect["wrong"] for defect in json.loads(inside(linted))["removed"]] == ["recieve"]
    assert [failed for failed, _ in refused] == [True] * 3 and "is not a source" in refused[2][1]

    token = site.run("create_token", "mira", "--read-only").stdout.split()[-1]
    _, [private] = ask(site, [("get_brief", {"item": f"{SPEC}#900"})], TRIAGE_MCP_TOKEN=token)
    assert "canary" in inside(private)
    site.env["TRIAGE_MCP_TOKEN"] = "mistyped"
    assert "wrong or revoked" in site.run("mcp", status=1).stderr
