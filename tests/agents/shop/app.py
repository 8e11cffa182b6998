"""Django's admin on SQLite, with seven groups. It prints its port, and ends with its stdin."""

import os
import shutil
import sys
import threading
from pathlib import Path

import django
from django.conf import settings

DATABASE = Path(sys.argv[1]) / "db.sqlite3"
APPS = ["admin", "auth", "contenttypes", "messages", "staticfiles", "sessions"]
CONTEXT = ["django.template.context_processors.request", "django.contrib.auth.context_processors.auth"]
settings.configure(
    SECRET_KEY=os.urandom(16).hex(),
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": DATABASE}},
    INSTALLED_APPS=[f"django.contrib.{name}" for name in APPS],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
        f"{__name__}.signed_in",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {"context_processors": CONTEXT},
        }
    ],
)
django.setup()

from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]


def signed_in(respond):
    def as_admin(request):
        request.user = User.objects.get()
        return respond(request)

    return as_admin


class Quiet(WSGIRequestHandler):
    def log_message(self, *_):
        pass


call_command("migrate", verbosity=0)
User.objects.create_superuser("admin")
Group.objects.bulk_create(Group(id=number, name=f"team-{number}") for number in range(1, 8))
shutil.copy(DATABASE, DATABASE.with_stem("seed"))

server = ThreadedWSGIServer(("127.0.0.1", 0), Quiet)
server.set_app(StaticFilesHandler(get_wsgi_application()))
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.server_port, flush=True)
sys.stdin.read()
