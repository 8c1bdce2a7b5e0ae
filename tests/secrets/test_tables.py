import pytest

from judge_hook.secrets.masking import mask


@pytest.mark.parametrize(
    "layout",
    [
        "name,url,username,password\nshop,https://a.io,bob,{0}\nbank,,ann,{0}\n\nnot a row\n",
        '\ufeff"User name","Password","Note"\r\n"Lee, Bob",{0},new\r\n',
        "user\tapi key\nbob\t{0}",
        "secret;user\n{0};bob\nshort;ann\n",
    ],
)
def test_a_column_of_passwords_is_masked(layout):
    assert mask(layout.format("sunshine")) == layout.format("[masked password]")


@pytest.mark.parametrize(
    "text",
    [
        "user, password\nusername, plaintext\n",
        "user,token_count\nbob,12345678\n",
        "f(user,password)\na,longer",
    ],
)
def test_other_text_with_commas_is_left_alone(text):
    assert mask(text) == text
