from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from webapp.slides.tiles import serving_granted_tiles

application = serving_granted_tiles(get_wsgi_application())
import_module(settings.ROOT_URLCONF)  # before the server forks, or each process's first request waits for every view
