from judge_hook.core.records import Defect, Fault, Lookup, Proof, Round, ScriptResult
from judge_hook.judges.withholding import without_words


def test_scripts_look_ups_and_a_services_echo_are_left_out():
    proof = Proof(status="reproduced", head=ScriptResult(exit_code=1, output="Zanzibar"))
    round_ = Round(
        model="m",
        mode="deep",
        improvements=[Defect(requirement="Zanzibar", reproducer="echo Zanzibar", proof=proof)],
        lookups=[Lookup(turn=1, tool="search", subject="Zanzibar")],
        fault=Fault(code="provider_error", message=f"HTTP 400: {'the prompt ' * 20} Zanzibar"),
    )
    kept = without_words(round_)
    assert "Zanzibar" not in kept.model_dump_json()
    assert kept.improvements[0].is_reproduced and kept.fault.message.startswith("HTTP 400")
