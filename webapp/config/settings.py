import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext

from webapp.config.home import prepare_home, secret_key

django_stubs_ext.monkeypatch()

LAMINA_HOME = prepare_home()
FRONTEND_BUILD = Path(__file__).parent / "frontend_build"

SECRET_KEY = secret_key(LAMINA_HOME)
# Plain HTTP only where the address says so, as `lamina up` does for 127.0.0.1. TLS ends at one proxy in front.
LAMINA_URL = os.environ.get("LAMINA_URL", "").rstrip("/")
if LAMINA_URL and not re.fullmatch(r"https?://[^/\s]+", LAMINA_URL):
    raise SystemExit("Error: LAMINA_URL must be an address with no path, such as https://lamina.example.org.")
IS_BEHIND_TLS = not LAMINA_URL.startswith("http://")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", urlsplit(LAMINA_URL).hostname or "localhost"]
CSRF_TRUSTED_ORIGINS = [LAMINA_URL] * bool(LAMINA_URL)
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = IS_BEHIND_TLS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = IS_BEHIND_TLS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 * IS_BEHIND_TLS
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if IS_BEHIND_TLS else None
SECURE_REDIRECT_EXEMPT = [r"^(health|ready)z$"]
ALLAUTH_TRUSTED_PROXY_COUNT = int(IS_BEHIND_TLS)
ROOT_URLCONF = "webapp.config.urls"
APPEND_SLASH = False
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "rest_framework",
    "drf_spectacular",
    "webapp.centers",
    "webapp.studies",
    "webapp.jobs",
    "webapp.slides",
    "webapp.annotations",
    "webapp.detectors",
    "webapp.screening",
    "webapp.harvesting",
    "webapp.intake",
    "webapp.worklists",
    "webapp.operations",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "webapp.config.content_policy.middleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": LAMINA_HOME / "lamina.sqlite3",
        "CONN_MAX_AGE": None,
        # IMMEDIATE makes each transaction take the write lock first, as select_for_update does elsewhere.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
        "TEST": {"NAME": LAMINA_HOME / "test.sqlite3"},
    }
}
if address := os.environ.get("LAMINA_DATABASE_URL"):
    if not address.startswith(("postgres://", "postgresql://")):
        raise SystemExit("Error: LAMINA_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME.")
    DATABASES["default"] = dj_database_url.parse(address, conn_max_age=None, conn_health_checks=True)
    # Compiling a query takes longer than any of Lamina's runs.
    DATABASES["default"].setdefault("OPTIONS", {}).update(connect_timeout=5, options="-c jit=off")
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    # Shared between processes, for the sign-in rate limits. Were it culled, a flood of names would wipe the counts.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
    "own": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 5000}},
}

AUTH_USER_MODEL = "centers.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "/sign-in"
SESSION_COOKIE_AGE = 12 * 3600
# A hospital's people may share one address, so most of the limiting is by name.
ACCOUNT_RATE_LIMITS = {
    "login_failed": "30/m/ip,5/300s/key",
    "second_factor": "8/300s/key",
    "reset_password": "20/m/ip,3/h/key",
}
SOCIALACCOUNT_ADAPTER = "webapp.centers.oidc.CenterProviders"
SOCIALACCOUNT_LOGIN_ON_GET = True  # it only leads to the provider, and form-action would forbid a POST to do so

EMAIL_HOST = os.environ.get("LAMINA_SMTP_HOST", "")
EMAIL_PORT = int(os.environ.get("LAMINA_SMTP_PORT", "587"))
EMAIL_HOST_USER = os.environ.get("LAMINA_SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("LAMINA_SMTP_PASSWORD", "")
EMAIL_USE_SSL = EMAIL_PORT == 465
EMAIL_USE_TLS = not EMAIL_USE_SSL and os.environ.get("LAMINA_SMTP_TLS") != "off"
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = os.environ.get("LAMINA_MAIL_FROM") or EMAIL_HOST_USER or "lamina@localhost"

WHITENOISE_ROOT = FRONTEND_BUILD if FRONTEND_BUILD.is_dir() else None
WHITENOISE_IMMUTABLE_FILE_TEST = r"^/assets/"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "webapp.centers.authentication.ActiveSession",
        "webapp.centers.authentication.BearerToken",
    ],
    "DEFAULT_THROTTLE_CLASSES": ["webapp.centers.throttling.RequestRate"],
    "DEFAULT_THROTTLE_RATES": {"user": "3000/min"},
    "NUM_PROXIES": ALLAUTH_TRUSTED_PROXY_COUNT,
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["webapp.config.rendering.FastJSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "webapp.config.api_errors.answer_error",
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
SPECTACULAR_SETTINGS = {
    "TITLE": "Lamina",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {
        "JobState": "webapp.jobs.models.JobState",
        "ReviewState": "webapp.annotations.states.State",
        "ReviewAction": "webapp.annotations.states.Action",
        "FileOutcome": "webapp.intake.models.Outcome",
        "Duty": "webapp.annotations.models.Duty",
        "Stage": "webapp.slides.models.STAGE_NAMES",
        "CenterFitKind": "webapp.detectors.models.FIT_KINDS",
        "ModelOrigin": "webapp.detectors.models.Origin",
        "Verdict": "webapp.screening.models.Verdict",
        "Judgement": "webapp.harvesting.models.Judgement",
        "Shelf": "webapp.slides.models.Shelf",
        "Role": "webapp.studies.models.Role",
    },
}

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if CELERY_BROKER_URL := os.environ.get("LAMINA_REDIS_URL", ""):
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "max_retries": 0, "socket_keepalive": True}
else:
    CELERY_BROKER_URL = "filesystem://localhost//"
    CELERY_BROKER_TRANSPORT = "webapp.jobs.folder_broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(LAMINA_HOME / "broker"),
        "data_folder_out": str(LAMINA_HOME / "broker"),
        "control_folder": str(LAMINA_HOME / "broker-control"),
        "polling_interval": 0.1,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # a worker waits for Redis to come back,
CELERY_TASK_PUBLISH_RETRY = False  # and a request does not
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "solo"  # CUDA does not survive a fork
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

# Each kind of job: its queue, and its work, which only the process that runs it imports.
JOB_KINDS = {
    "import": ("intake", "webapp.intake.imports.run_import"),
    "pyramid": ("intake", "webapp.slides.pyramids.build"),
    "train": ("training", "webapp.detectors.training.train"),
    "fine_tune": ("training", "webapp.harvesting.runs.fine_tune"),
    "cross_validate": ("training", "webapp.detectors.cross_validation.cross_validate"),
    "adapt": ("analysis", "webapp.detectors.adaptation.adapt_to_colours"),
    "survey": ("analysis", "webapp.detectors.surveys.run_survey"),
    "import_model": ("analysis", "webapp.detectors.transfer.run_import"),
    "evaluate": ("analysis", "webapp.detectors.evaluation.evaluate"),
    "harvest": ("analysis", "webapp.harvesting.runs.run_harvest"),
    "screen_slide": ("screening", "webapp.screening.runs.screen"),
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {"()": "webapp.config.logs.Discreet", "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "discreet"},
        "nowhere": {"class": "logging.NullHandler"},
    },
    "loggers": {
        **{
            name: {"handlers": ["stderr"], "level": "ERROR", "propagate": False}
            for name in ("django", "gunicorn.error")
        },
        "webapp": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        # Their complaints about damaged slides name the files, which can identify patients.
        **{reader: {"handlers": ["nowhere"], "propagate": False} for reader in ("tifffile", "large_image", "pyvips")},
        "timm": {"level": "ERROR"},  # it warns of the layers that a cut backbone lacks
    },
}
