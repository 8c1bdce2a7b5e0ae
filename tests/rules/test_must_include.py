from judge_hook import Case, judge


def test_constraints_ignore_case():
    constraints = {"must_include": ["Rollback", "backup"], "must_not_include": ["GUESS"]}
    case = Case(input="Plan", model_output="I guess a ROLLBACK", expected_constraints=constraints)
    assert judge(case, model="none").reasons == ["missing:backup", "forbidden:GUESS"]


def test_accents_and_line_endings_may_be_stored_either_way(said):
    assert said({}, {"a.txt": "Cafe\u0301\r\nopen\r\n"}, must_include=["café\r\nopen"]) == set()


def test_text_that_may_be_there_in_another_encoding_goes_to_a_person(said):
    files = {"a.txt": "café\n".encode("latin-1")}
    assert said({}, files, must_include=["café", "tea"]) == {"review missing:café", "block missing:tea"}
