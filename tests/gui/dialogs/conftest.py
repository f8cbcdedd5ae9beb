import keyring
import pytest
from keyring.backend import KeyringBackend
from PySide6.QtWidgets import QWidget


@pytest.fixture
async def parent(context):
    window = QWidget()
    window.show()
    return window


@pytest.fixture
def kept_passwords():
    """Gives this computer a keyring, and is what that holds."""
    held, before = {}, keyring.get_keyring()

    class InMemory(KeyringBackend):
        priority = 0

        def set_password(self, service, username, password):
            held[username] = password

        def get_password(self, service, username):
            return held.get(username)

        def delete_password(self, service, username):
            del held[username]

    keyring.set_keyring(InMemory())
    yield held
    keyring.set_keyring(before)
