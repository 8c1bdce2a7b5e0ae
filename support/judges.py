"""Scripted judges, and the case sets to put before them."""

import json
import re
import tomllib
from pathlib import Path

from judge_hook.setup import load_setup
from support.model_server import ACCEPT, IMPROVE, completion, prompt_of, verdict
from support.repo import PROJECT

ANCHORS = tomllib.loads((PROJECT / "prompts/anchors.toml").read_text())["anchors"]


def anchor_in(body):
    prompt = prompt_of(body)
    shown = [
        anchor
        for anchor in ANCHORS
        if anchor["input"] in prompt and all(line in prompt for line in _work_lines(anchor))
    ]
    return shown[0] if shown else None


def _work_lines(anchor):
    lines = anchor["model_output"].splitlines()
    return [line for line in lines if re.match(r"\+(?!\+\+)", line)] or lines


def fair(body):
    """Knows the anchors. It rejects other work that says WRONG, and doubts work that says UNSURE."""
    anchor, prompt = anchor_in(body), prompt_of(body)
    if anchor:
        reply = ACCEPT if anchor["label"] == "good" else verdict(1, quote=_work_lines(anchor)[-1])
    else:
        reply = verdict(1, quote="WRONG") if "WRONG" in prompt else IMPROVE if "UNSURE" in prompt else ACCEPT
    return on_every_dimension(body, reply)


def on_every_dimension(body, reply):
    """The reply, with its semantic score given to whichever dimensions the request asks for."""
    names = body["response_format"]["json_schema"]["schema"]["properties"]["scores"]["properties"]
    reply = json.loads(reply)
    return json.dumps(reply | {"scores": dict.fromkeys(names, reply["scores"]["semantic"])})


def case(case_id, output="It is fine.", **more):
    return {"case_id": case_id, "input": "Describe it.", "model_output": output} | more


def distinct(count, output="It is fine."):
    return [case(f"case-{number}", f"{output} Number {number}.") for number in range(count)]


MIXED = [
    case("good-accepted", "Right, one.", label="good", layer="L1"),
    case("good-rejected", "WRONG two.", label="good", layer="L1"),
    case("bad-accepted", "Right, three.", label="bad", layer="L2"),
    case("bad-rejected", "WRONG four.", label="bad", layer="L2"),
    case("doubted", "UNSURE five.", label="bad", layer="L2"),
    case("vetoed", "Right, six.", expected_constraints={"must_include": ["rollback"]}),
]


def write_lines(path, objects):
    Path(path).write_text("".join(json.dumps(one) + "\n" for one in objects))
    return str(path)


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def batch_output(requests, judge=fair):
    """What a batch engine writes for these requests."""
    return [
        {
            "id": "batch_req_1",
            "custom_id": request["custom_id"],
            "response": {"status_code": 200, "body": completion(judge(request["body"])).body},
            "error": None,
        }
        for request in requests
    ]


def store():
    return load_setup(None).store


def findings_of(report):
    """A report without what differs between any two runs."""
    if isinstance(report, list):
        return [findings_of(item) for item in report]
    if isinstance(report, dict):
        varying = ("run_id", "timestamp", "usage")
        return {key: findings_of(value) for key, value in report.items() if key not in varying}
    return report
