"""Django's settings, all from the environment. docs/configuration.md lists the variables."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from aaramse import environment
from aaramse.mail import smtp_settings
from aaramse.oidc import oidc_settings
from ledger.problems import Invalid
from ledger.queues import Queue

_PACKAGE = Path(__file__).resolve().parent
# An editable install's copy of the templates goes stale, so a checkout's own comes first.
TEMPLATE_DIR = (_PACKAGE.parent if (_PACKAGE.parent / "manage.py").exists() else _PACKAGE) / "templates"
DATA_DIR = environment.data_dir()
SIGNER_DIR = environment.signer_dir()
BASE_URL = environment.address()
DEMO = environment.read("AARAMSE_DEMO") == "1"
VERIFY_EVERY_S = environment.read_number("AARAMSE_VERIFY_EVERY_S", 300)
FULL_VERIFY_EVERY_S = environment.read_number("AARAMSE_FULL_VERIFY_EVERY_S", 24 * 3600)
TSA_URL = environment.read_url("AARAMSE_TSA_URL")
TSA_EVERY_S = environment.read_number("AARAMSE_TSA_EVERY_S", 300)
JOB_LEASE_S = environment.read_number("AARAMSE_JOB_LEASE_S", 20)
# How long a web process that is told to stop may spend on the requests that it has.
STOP_WITHIN_S = environment.read_number("AARAMSE_STOP_WITHIN_S", 6)
MAX_WAITING_TURNS = environment.read_number("AARAMSE_MAX_WAITING_TURNS", 400)
MAX_BODY_BYTES = DATA_UPLOAD_MAX_MEMORY_SIZE = environment.read_number("AARAMSE_MAX_BODY_BYTES", 32 * 2**20)
MAX_IMPORT_BYTES = environment.read_number("AARAMSE_MAX_IMPORT_BYTES", 256 * 2**20)
MAX_REQUESTS_PER_S = environment.read_number("AARAMSE_MAX_REQUESTS_PER_S", 2000)
MAX_TURNS_PER_S = environment.read_number("AARAMSE_MAX_TURNS_PER_S", 20_000)
# Networks, such as 10.2.0.0/16, that webhooks may reach although they are not public.
WEBHOOK_PRIVATE_NETWORKS = environment.read_networks("AARAMSE_WEBHOOK_PRIVATE_NETWORKS")
# The providers and addresses that people may give an assistant on a page or over REST.
MODEL_ENDPOINTS = environment.read_endpoints("AARAMSE_MODEL_ENDPOINTS", "scripted")
# A PKCS #12 file that signs issued PDFs.
PDF_CERTIFICATE = environment.read("AARAMSE_PDF_CERTIFICATE")
PDF_CERTIFICATE_PASSWORD = environment.read("AARAMSE_PDF_CERTIFICATE_PASSWORD")
METRICS_TOKEN = environment.read("AARAMSE_METRICS_TOKEN")
LOG_REQUESTS = environment.read_switch("AARAMSE_LOG_REQUESTS")

SECRET_KEY = environment.secret_key()
ALLOWED_HOSTS = [
    *("127.0.0.1", "localhost", "[::1]", urlsplit(BASE_URL).hostname),
    *environment.read("AARAMSE_ALLOWED_HOSTS").replace(",", " ").split(),
]
CSRF_TRUSTED_ORIGINS = [BASE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = BASE_URL.startswith("https:")
# Not implied by an https address: behind a proxy that sends no X-Forwarded-Proto it would redirect for ever.
SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = environment.read_switch("AARAMSE_HTTPS_ONLY")
if SECURE_SSL_REDIRECT:
    if not BASE_URL.startswith("https:"):
        raise Invalid("AARAMSE_HTTPS_ONLY needs an https address in AARAMSE_BASE_URL.")
    SECURE_SSL_HOST = urlsplit(BASE_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    # Browsers' preload list takes whole domains, and months to leave. That is for the domain's owner to choose.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
SESSION_COOKIE_AGE = 12 * 3600
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}

INSTALLED_APPS = [
    "aaramse",
    "supervisors",
    "supervisors.findings",
    "supervisors.notices",
    "supervisors.patterns",
    "supervisors.replies",
    "supervisors.sampling",
    "supervisors.tallies",
    "reports",
    "reports.analyst",
    "reports.schedules",
    "gateway",
    "gateway.rulebook",
    "gateway.precedents",
    "ledger",
    "ledger.access",
    "ledger.erasure",
    "ledger.outbox",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "aaramse.monitoring.middleware.watch",
    "django.middleware.security.SecurityMiddleware",
    "ledger.rest.parsing.chunked_bodies",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "supervisors.middleware.Pages",
]
ROOT_URLCONF = "aaramse.urls"
APPEND_SLASH = False
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [TEMPLATE_DIR / "static"]
WHITENOISE_USE_FINDERS = True
LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"

PRIVATE_CLUSTER = not environment.database_url()
CONNINFO = environment.read(environment.CONNINFO)
_database = conninfo_to_dict(CONNINFO)
DATABASES = {
    "default": {
        "ENGINE": "aaramse.backend",
        "NAME": _database.pop("dbname", _database.get("user", "aaramse")),
        "OPTIONS": {
            **_database,
            "pool": {
                "min_size": 1,
                "max_size": environment.read_number("AARAMSE_POOL_SIZE", 16),
                "timeout": 10,
                # Its pause between attempts doubles, and by default would add minutes to a long outage.
                "reconnect_timeout": 10,
            },
        },
    }
}
if not CONNINFO:
    # No command has opened a database, and guessing at one on this machine would be worse than having none.
    DATABASES = {}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

AUTH_USER_MODEL = "access.Person"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "/"
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_ADAPTER = "ledger.access.sign_in.InvitedOnly"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_DEFAULT_HTTP_PROTOCOL = urlsplit(BASE_URL).scheme
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
MFA_ADAPTER = "ledger.access.second_factor.Encrypting"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "AARAMSE"
# The code before and the code after are taken too, for a phone whose clock is out.
MFA_TOTP_TOLERANCE = 1
MFA_RECOVERY_CODES_SHOW_ONCE = True
# This guards against a stranger who signs up with another's address, and here nobody signs up.
MFA_ALLOW_UNVERIFIED_EMAIL = True
SOCIALACCOUNT_ADAPTER = "ledger.access.oidc.InvitedOnly"
OIDC_NAME = ""
OIDC_DOMAINS: list[str] = []
globals().update(oidc_settings(CONTENT_SECURITY_POLICY))
# Only these peers' X-Forwarded-For is believed.
TRUSTED_PROXIES = environment.read_networks("AARAMSE_TRUSTED_PROXIES")
# allauth counts attempts here, so every web process must see the same one.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "access_attempt",
        "OPTIONS": {"MAX_ENTRIES": 50_000},
    }
}
EMAIL_BACKEND = "django.core.mail.backends.filebased.EmailBackend"
EMAIL_FILE_PATH = DATA_DIR / "mail"
DEFAULT_FROM_EMAIL = environment.read("AARAMSE_MAIL_FROM", "aaramse@localhost")
if _smtp_url := environment.read("AARAMSE_SMTP_URL"):
    globals().update(smtp_settings(_smtp_url))
HAS_MAIL_SERVER = bool(_smtp_url)

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ledger.rest.authentication.Bearer"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["ledger.rest.parsing.StrictJSONParser"],
    "DEFAULT_THROTTLE_CLASSES": ["ledger.rest.throttling.PerCredential"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "ledger.rest.negotiation.IgnoreAccept",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "ledger.rest.errors.handle",
    # Escaped output is the only way to send back a lone surrogate.
    "UNICODE_JSON": False,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AARAMSE",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "POSTPROCESSING_HOOKS": [],
}

CELERY_BROKER_URL = environment.read("AARAMSE_BROKER_URL") or environment.read("CELERY_BROKER_URL", "pgmq://")
# Celery prefers this variable to its settings.
os.environ["CELERY_BROKER_URL"] = CELERY_BROKER_URL
if CELERY_BROKER_URL == "pgmq://":
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        # The client keeps five keywords, drops `sslmode`, and pastes the password last and unquoted. So the
        # whole connection string travels there, where its keywords override the client's own.
        "conn_string": make_conninfo(password=f"'' host='' port='' {CONNINFO}"),
        "init_extension": False,
        "pool_size": 4,
        "pool_timeout": 5,
    }
elif CELERY_BROKER_URL.startswith(("redis", "sentinel")):
    # By default a send to a broker that has gone silent waits for ever.
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 5, "socket_connect_timeout": 5}
CELERY_TASK_DEFAULT_QUEUE = Queue.UPKEEP.value
# A job names its own queue. These are the other tasks whose work grows with a log.
CELERY_TASK_ROUTES = {
    task: {"queue": Queue.BULK.value}
    for task in (
        "gateway.tasks.tally_completeness",
        "ledger.erasure.tasks.expire_firm",
        "ledger.outbox.tasks.prune_everywhere",
        "ledger.tasks.verify_log",
        "supervisors.tallies.tasks.fold_turns",
    )
}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BEAT_SCHEDULE = {
    "tally": {"task": "gateway.tasks.tally_completeness", "schedule": 60, "options": {"expires": 60}},
    "fold": {"task": "supervisors.tallies.tasks.fold_everywhere", "schedule": 60, "options": {"expires": 60}},
    "expire": {
        "task": "ledger.erasure.tasks.expire_everywhere",
        "schedule": environment.read_number("AARAMSE_EXPIRE_EVERY_S", 900),
    },
    "lapsing": {"task": "gateway.tasks.warn_of_expiry", "schedule": 3600},
    "verify": {"task": "ledger.tasks.verify_logs", "schedule": VERIFY_EVERY_S},
    "stamp": {
        "task": "ledger.tasks.stamp_logs",
        "schedule": min(TSA_EVERY_S, 60),
        "options": {"expires": 60},
    },
    "outbox": {"task": "ledger.outbox.tasks.send_due", "schedule": 5, "options": {"expires": 30}},
    "prune": {"task": "ledger.outbox.tasks.prune_everywhere", "schedule": 3600, "options": {"expires": 3600}},
    "schedules": {"task": "reports.schedules.tasks.run_due", "schedule": 20, "options": {"expires": 60}},
    "sweep-jobs": {"task": "ledger.tasks.sweep_jobs", "schedule": 3, "options": {"expires": 30}},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"class": "aaramse.logs.WithoutMessages", "format": "%(asctime)s %(name)s: %(message)s"},
        "json": {"class": "aaramse.logs.JsonLines"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": environment.read_choice("AARAMSE_LOG_FORMAT", "text", "json"),
            "filters": ["wanted"],
        }
    },
    "filters": {"wanted": {"()": "aaramse.logs.Wanted"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "aaramse.requests": {"level": "INFO"},
        "django": {"handlers": [], "level": "WARNING"},
        # A 4xx is the caller's business, and its path is the caller's text.
        "django.request": {"level": "ERROR"},
        # It warns that `pgmq://` names no host, though the host is in the transport's options.
        "kombu.connection": {"level": "ERROR"},
    },
}
