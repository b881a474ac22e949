import pytest

from judges.settings import configured_judges, find_judge, settings_path
from scoring.errors import InputError


def write(text):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(text)


def test_no_file_means_no_judges():
    assert configured_judges() == {}
    with pytest.raises(InputError, match=r"no judge 'nova'.*judges\.toml"):
        find_judge("nova")


def test_a_named_judge_has_its_models_defaults_under_its_own_settings():
    write('\ufeff[judges.nova]\r\nmodel = "bedrock:us.amazon.nova-2-lite-v1:0"\r\ntemperature = 1\r\n')
    judge = find_judge("nova")
    assert (judge.provider, judge.model_id) == ("bedrock", "us.amazon.nova-2-lite-v1:0")
    assert (judge.mode, judge.temperature) == ("tool", 1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('api_key = "hunter2"', "api_key: unknown key"),
        ('key_variable = "sk-hunter2"', "key_variable"),
        ('endpoint = "http://me:hunter2@127.0.0.1/v1"', "take the password"),
        ('endpoint = "http://127.0.0.1/v1?key=hunter2"', "take the password or query"),
        ('endpoint = "127.0.0.1:8080"', "give an address"),
        ('endpoint = "http://127.0.0.1:port"', "endpoint"),
        ('mode = "psychic"', "mode"),
        ("temperature = 3", "temperature"),
        ('region = "us-east-1"', "region is for bedrock"),
        ("[other]", "give each judge a table"),
        ("= 1", "cannot be read as TOML"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_repeated(line, message):
    write(f'[judges.local]\nmodel = "openai:local"\n{line}\n')
    with pytest.raises(InputError, match=message) as raised:
        configured_judges()
    assert "hunter2" not in str(raised.value)
