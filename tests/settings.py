import atexit
import os
import shutil
import tempfile
from contextlib import ExitStack

from tests.servers import Postgres, Redis

# Before the real settings load, so that no test can touch a real installation.
for name in [name for name in os.environ if name.startswith(("LAMINA_DATABASE", "LAMINA_REDIS", "LAMINA_SMTP"))]:
    del os.environ[name]
os.environ.update(LAMINA_HOME=tempfile.mkdtemp(prefix="lamina-tests-"), LAMINA_URL="http://testserver")
atexit.register(shutil.rmtree, os.environ["LAMINA_HOME"], ignore_errors=True)
if os.environ.get("LAMINA_TEST_SERVERS"):
    atexit.register((servers := ExitStack()).close)
    os.environ["LAMINA_DATABASE_URL"] = servers.enter_context(Postgres("fsync=off")).new_database()
    os.environ["LAMINA_REDIS_URL"] = servers.enter_context(Redis()).address()

from webapp.config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
