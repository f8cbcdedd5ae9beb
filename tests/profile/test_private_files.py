import pytest

from tests.support.errors import raises
from towpath.intake.push import pairing
from towpath.model.errors import ErrorKind
from towpath.profile import sync_account
from towpath.profile.paths import Profile


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (pairing, "relay.json", pairing.Paired("https://relay.test", "token")),
        (sync_account, "sync.json", sync_account.Account("id", "https://sync.test", "ann", "token", "login")),
    ],
)
def test_a_token_that_cannot_be_saved_or_deleted_gives_a_message(tmp_path, module, name, value):
    (tmp_path / name).mkdir()  # unlike a permission, this stops root too
    with raises(ErrorKind.FILE, f"{name} cannot be saved"):
        module.save(Profile.at(tmp_path), value)
    assert [each.name for each in tmp_path.iterdir()] == [name]
    with raises(ErrorKind.FILE, f"{name} cannot be deleted"):
        module.forget(Profile.at(tmp_path))
