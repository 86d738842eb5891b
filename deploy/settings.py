"""The one settings file, fed by the environment. docs/deployment.md lists the variables."""

from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.utils.functional import lazy

from deploy.secret import stored_secret

env = environ.Env()

# Loading the settings creates nothing, so that a command pointed at the wrong folder leaves no trace.
DATA = Path(env.str("SALITRACE_DATA", "") or "~/.salitrace").expanduser().resolve()
FRONTEND = Path(__file__).resolve().parent.parent / "frontend"

DEBUG = env.bool("SALITRACE_DEBUG", False)
SECRET_KEY = env.str("SALITRACE_SECRET", "") or lazy(stored_secret, str)(DATA)

PUBLIC_URL = env.str("SALITRACE_URL", "").rstrip("/")
SITE_URL = PUBLIC_URL or "http://127.0.0.1:8000"
ALLOWED_HOSTS = [urlsplit(SITE_URL).hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [SITE_URL]
CSRF_FAILURE_VIEW = "collector.error_pages.csrf_failure"
HTTPS = SITE_URL.startswith("https://")
if HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

INSTALLED_APPS = [
    "processing",
    "collector",
    "django.contrib.admin.apps.SimpleAdminConfig",  # urls.py loads the admin, so that commands need not
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "deploy.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "deploy.middleware.body_limit",
    "processing.console.limits.form_limit",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "deploy.urls"
WSGI_APPLICATION = "deploy.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [FRONTEND / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "libraries": {"console": "processing.console.tags"},
        },
    }
]
LANGUAGE_CODE = "en"
LOCALE_PATHS = [FRONTEND / "locale"]
TIME_ZONE = "UTC"

SQLITE = {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": DATA / "salitrace.sqlite3",
    "OPTIONS": {
        # A transaction that starts as a reader fails at once, without waiting, if another writes first.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL: an acknowledged track must survive a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    },
}
DATABASES = {"default": env.db() if env.str("DATABASE_URL", "") else SQLITE}
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

MEDIA_ROOT = DATA / "media"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
BUCKET = env.str("SALITRACE_S3_BUCKET", "")
if BUCKET:
    from deploy.bucket import bucket_storage

    STORAGES["default"] = bucket_storage(BUCKET, env.str("SALITRACE_S3_ENDPOINT", ""))
# The internal nginx location that maps to MEDIA_ROOT. Empty: Django sends the files itself.
ACCEL_PREFIX = env.str("SALITRACE_ACCEL_PREFIX", "")

STATIC_URL = "/static/"
STATICFILES_DIRS = [FRONTEND / "static"]
WHITENOISE_USE_FINDERS = True

BROKER_URL = env.str("SALITRACE_BROKER", "")
CELERY_APP = "deploy.celery.app"
JOB_LEASE = timedelta(seconds=env.float("SALITRACE_JOB_LEASE", 60))

PROLIFIC_TOKEN = env.str("SALITRACE_PROLIFIC_TOKEN", "").strip()
# The API, and where participants hand in. Only a trial against a stand-in sets these.
PROLIFIC_URL = env.str("SALITRACE_PROLIFIC_URL", "https://api.prolific.com")
PROLIFIC_APP_URL = env.str("SALITRACE_PROLIFIC_APP_URL", "https://app.prolific.com")

# The longest clip that a study can set, at the most samples a second, needs 1.5 MB.
DATA_UPLOAD_MAX_MEMORY_SIZE = 2_000_000
REST_FRAMEWORK = {
    "DEFAULT_PARSER_CLASSES": ["collector.api.parsers.FastJSONParser"],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_THROTTLE_RATES": {"start": env.str("SALITRACE_START_RATE", "600/min")},
    "EXCEPTION_HANDLER": "collector.api.errors.handle",
    "NUM_PROXIES": int(HTTPS),
    "URL_FORMAT_OVERRIDE": None,
    "UNAUTHENTICATED_USER": None,
}

LOGIN_URL = LOGOUT_REDIRECT_URL = "/login/"
LOGIN_REDIRECT_URL = "/"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
    "processing.console.roles.RoleBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
# By name, not by address: behind a proxy all share one, and no address is to be stored.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = lambda request: None  # noqa: E731
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
# Or else whoever keeps trying, the owner included, keeps the name locked for ever.
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_CALLABLE = "collector.error_pages.locked_out"
AXES_VERBOSE = False
# W005 and W021 ask for HSTS over subdomains, which are not ours to bind. W006 asks to lock by address.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021", "axes.W006"]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name} {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "WARNING"}, "processing.jobs": {"level": "INFO"}},
}
