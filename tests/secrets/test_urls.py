import pytest

from judge_hook.secrets.masking import mask
from support.tokens import certain_kinds, noise

PASSWORD = noise(14) + "7"


@pytest.mark.parametrize("user", ["app", "", "ann@acme.io", "ann%40acme.io", "ann.lee+ci@mail.acme.io"])
@pytest.mark.parametrize(
    "password", [PASSWORD, f"{PASSWORD[:7]}@{PASSWORD[7:]}", f"{PASSWORD}/#!"], ids=range(3)
)
def test_a_password_for_a_real_host_blocks(user, password):
    url = f"smtp://{user}:{password}@mail.acme.io:587/a"
    assert certain_kinds(url) == ["url-password"]
    assert mask(url) == url.replace(password, "[masked url-password]")


@pytest.mark.parametrize(
    ("layout", "password"),
    [
        ("postgres://app:{}@db.prod.net/app", "password123"),
        ("redis://h:{}@cache.acme.io", "asdfqwer1234asdf"),
        *((f"postgres://app:{{}}@{host}/a", PASSWORD) for host in ("localhost", "db:5432", "db.example.com")),
        ("https://{}@git.acme.io/a.git", noise(32)),
        ("app:{}@tcp(db:3306)/shop", "tulip2027"),
    ],
    ids=range(7),
)
def test_other_passwords_are_only_masked(layout, password):
    assert not certain_kinds(layout.format(password))
    assert mask(layout.format(password)) == layout.format("[masked url-password]")


@pytest.mark.parametrize(
    "text",
    [
        *(f"a://u:{variable}@b.io" for variable in ("${PASS}", "%s", "$db_pw", "{pw}", "<password>", "****")),
        "https://registry.acme.io:4873/@scope/name@1.2.3",
        "ssh://git@acme.io:22/team/repo.git@v1.2",
        '"%s:%s@tcp(%s)/shop"',
    ],
)
def test_variables_and_ports_are_left_alone(text):
    assert mask(text) == text
