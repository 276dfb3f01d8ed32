import os
from pathlib import Path

import django_stubs_ext

from webapp.config.home import prepare_home, secret_key

django_stubs_ext.monkeypatch()

LAMINA_HOME = prepare_home()
FRONTEND_BUILD = Path(__file__).parent / "frontend_build"

SECRET_KEY = secret_key(LAMINA_HOME)
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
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
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": LAMINA_HOME / "lamina.sqlite3",
        "CONN_MAX_AGE": None,
        # IMMEDIATE makes each transaction take the write lock first, as select_for_update does elsewhere.
        "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"},
        "TEST": {"NAME": LAMINA_HOME / "test.sqlite3"},
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Shared between processes, for the sign-in rate limit.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.db.DatabaseCache", "LOCATION": "cache"}}

AUTH_USER_MODEL = "centers.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "/sign-in"
SESSION_COOKIE_AGE = 12 * 3600

LAMINA_URL = os.environ.get("LAMINA_URL", "http://127.0.0.1:8000").rstrip("/")  # for links in e-mail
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
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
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
        "Role": "webapp.studies.models.Role",
    },
}

CELERY_BROKER_URL = "filesystem://localhost//"
CELERY_BROKER_TRANSPORT = "webapp.jobs.folder_broker:Transport"
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "data_folder_in": str(LAMINA_HOME / "broker"),
    "data_folder_out": str(LAMINA_HOME / "broker"),
    "control_folder": str(LAMINA_HOME / "broker-control"),
    "polling_interval": 0.1,
}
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
    "adapt": ("analysis", "webapp.detectors.training.adapt_to_colours"),
    "survey": ("analysis", "webapp.detectors.surveys.run_survey"),
    "import_model": ("analysis", "webapp.detectors.transfer.run_import"),
    "evaluate": ("analysis", "webapp.detectors.evaluation.evaluate"),
    "harvest": ("analysis", "webapp.harvesting.runs.run_harvest"),
    "screen_slide": ("screening", "webapp.screening.runs.screen"),
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}, "nowhere": {"class": "logging.NullHandler"}},
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
        "webapp": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        # Their complaints about damaged slides name the files, which can identify patients.
        **{reader: {"handlers": ["nowhere"], "propagate": False} for reader in ("tifffile", "large_image", "pyvips")},
        "timm": {"level": "ERROR"},  # it warns of the layers that a cut backbone lacks
    },
}
